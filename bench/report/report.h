// A report is written once, and comes out as text and as one self-contained page of HTML.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace amortix::bench {

/// `text` as text in HTML or SVG.
[[nodiscard]] std::string escaped(std::string_view text);

/// A number to three digits or, from 1000, in whole units with commas; a dash for NaN.
[[nodiscard]] std::string figure(double number);

struct Table {
  std::vector<std::string> header;
  int text_columns;  ///< The first ones; the others hold figures.
  std::vector<std::vector<std::string>> rows = {};
};

class Report {
 public:
  explicit Report(std::string title) : title_{std::move(title)} {}

  void add_heading(std::string_view text);
  void add_paragraph(std::string_view text);
  void add_table(std::string_view caption, const Table& table);

  /// For the page alone. Empty ones are left out.
  void add_plots(const std::vector<std::string>& svgs);

  /// The text since the last call.
  [[nodiscard]] std::string take_text();
  [[nodiscard]] std::string html() const;

 private:
  std::string title_;
  std::string text_;
  std::string body_;
};

}  // namespace amortix::bench
