#include "bench/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace amortix::bench {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1b1f24; background: #fff; max-width: 78rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 3rem; border-bottom: 1px solid #d0d7de; overflow-wrap: anywhere }
p { max-width: 60rem; margin: .4rem 0 }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 32rem), 1fr)); gap: 1.5rem; margin-top: 1rem; align-items: start }
.plots svg { width: 100%; height: auto }
.table { overflow-x: auto; margin: 1.5rem 0 }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: 600; font-size: 15px; padding-bottom: .4rem }
th, td { padding: .15rem .6rem; text-align: right }
td { white-space: nowrap }
th { vertical-align: bottom; border-bottom: 1px solid #57606a }
.text { text-align: left }
tbody tr:nth-child(even) { background: #f3f5f7 }
)";

/// Keeps a name from the input from steering the terminal.
std::string printable(std::string_view text) {
  std::string plain{text};
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c < ' ' || c == '\x7f'; }, '?');
  return plain;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    const bool special = std::string_view{"<>&\"'"}.find(c) != std::string_view::npos;
    safe += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string{c};
  }
  return safe;
}

std::string figure(double number) {
  if (!std::isfinite(number)) return "-";
  if (number != 0 && std::abs(number) < 0.001) return fmt::format("{:.1e}", number);
  if (std::abs(number) < 999.5) return fmt::format("{:.3g}", number);
  std::string digits = fmt::format("{:.0f}", number);
  for (auto at = std::ssize(digits) - 3; at > (number < 0 ? 1 : 0); at -= 3)
    digits.insert(digits.begin() + at, ',');
  return digits;
}

void Report::add_heading(std::string_view text) {
  text_ += fmt::format("\n{}\n", printable(text));
  body_ += fmt::format("<h2>{}</h2>\n", escaped(text));
}

void Report::add_paragraph(std::string_view text) {
  text_ += fmt::format("{}\n", printable(text));
  body_ += fmt::format("<p>{}</p>\n", escaped(text));
}

void Report::add_table(std::string_view caption, const Table& table) {
  std::vector<std::vector<std::string>> lines = table.rows;
  lines.insert(lines.begin(), table.header);
  std::vector<std::size_t> widths(table.header.size());
  for (const auto& line : lines) {
    for (std::size_t c = 0; c < line.size(); ++c) widths[c] = std::max(widths[c], line[c].size());
  }
  text_ += fmt::format("\n{}\n", printable(caption));
  body_ += fmt::format("<div class=\"table\"><table><caption>{}</caption>\n", escaped(caption));
  for (const auto& line : lines) {
    const bool is_header = &line == lines.data();
    body_ += is_header ? "<thead><tr>" : "<tr>";
    for (int c = 0; c < std::ssize(line); ++c) {
      const bool is_text = c < table.text_columns;
      text_ += is_text ? fmt::format("  {:{}}", printable(line[c]), widths[c])
                       : fmt::format("  {:>{}}", printable(line[c]), widths[c]);
      body_ += fmt::format("<{0}{1}>{2}</{0}>", is_header ? "th" : "td", is_text ? " class=\"text\"" : "",
                           escaped(line[c]));
    }
    text_.erase(text_.find_last_not_of(' ') + 1).push_back('\n');
    body_ += is_header ? "</tr></thead><tbody>\n" : "</tr>\n";
  }
  body_ += "</tbody></table></div>\n";
}

void Report::add_plots(const std::vector<std::string>& svgs) {
  body_ += "<div class=\"plots\">\n";
  for (const std::string& svg : svgs) body_ += svg;
  body_ += "</div>\n";
}

std::string Report::take_text() { return std::exchange(text_, {}); }

std::string Report::html() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title><style>{1}</style></head><body><h1>{0}</h1>
{2}</body></html>
)",
                     escaped(title_), kStyle, body_);
}

}  // namespace amortix::bench
