#include "bench/report/plots.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bench/report/report.h"

namespace amortix::bench {
namespace {

// Okabe and Ito's colours, which stay apart for the colour-blind.
constexpr std::array kColours{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                              "#d55e00", "#56b4e9", "#444444", "#999933"};

constexpr double kWidth = 620;
constexpr double kLineHeight = 18;
constexpr double kLetterWidth = 6.6;
constexpr double kAxisHeight = 42;
constexpr double kBarHeight = 12;
constexpr double kBarGap = 9;
constexpr double kLinesHeight = 240;
constexpr std::size_t kMostLetters = 24;
constexpr int kMostTicks = 6;

const char* colour(std::size_t series) { return kColours.at(series % kColours.size()); }

/// Maps the round range that holds some values onto a stretch of the picture.
class Ruler {
 public:
  Ruler(const std::vector<double>& values, Scale scale, double from, double to)
      : log_{scale == Scale::logarithmic}, from_{from}, to_{to} {
    const auto [least, most] = std::ranges::minmax(values);
    const double extent = most > least ? position(most) - position(least) : 1;
    const double power = std::pow(10, std::floor(std::log10(extent / kMostTicks)));
    step_ = 10 * power;
    for (const double factor : {5, 2, 1})
      step_ = factor * power * kMostTicks >= extent ? factor * power : step_;
    if (log_) step_ = std::max(1.0, std::floor(step_));
    first_ = std::floor(position(least) / step_);
    last_ = std::max(first_ + 1, std::ceil(position(most) / step_));
  }

  [[nodiscard]] double at(double value) const {
    return from_ + (to_ - from_) * (position(value) / step_ - first_) / (last_ - first_);
  }

  /// Calls `draw(place, text)` for each tick.
  template <class Draw>
  void each_tick(const Draw& draw) const {
    for (int i = 0; i <= static_cast<int>(last_ - first_); ++i) {
      const double value = log_ ? std::pow(10, (first_ + i) * step_) : (first_ + i) * step_ + 0.0;
      draw(at(value), log_ || step_ >= 1
                          ? figure(value)
                          : fmt::format("{:.{}f}", value, static_cast<int>(std::ceil(-std::log10(step_)))));
    }
  }

 private:
  [[nodiscard]] double position(double value) const { return log_ ? std::log10(value) : value; }

  bool log_;
  double from_;
  double to_;
  double step_;
  double first_;
  double last_;
};

bool drawable(double value, Scale scale) {
  return std::isfinite(value) && (scale == Scale::linear || value > 0);
}

class Canvas {
 public:
  /// Begins with the title and a legend, below which `top()` is.
  template <class Series>
  Canvas(const std::string& title, const std::vector<Series>& series) : title_{title} {
    text(8, kLineHeight, "start", title, R"( font-size="14" font-weight="600")");
    double x = kWidth;
    for (std::size_t s = 0; s < series.size() && series.size() > 1; ++s) {
      const double width = 28 + kLetterWidth * static_cast<double>(series[s].name.size());
      if (x + width > kWidth) {
        x = 8;
        top_ += kLineHeight;
      }
      box(x, top_ - 24, 10, 10, colour(s));
      text(x + 14, top_ - 15, "start", series[s].name);
      x += width;
    }
  }

  [[nodiscard]] double top() const { return top_; }

  void text(double x, double y, std::string_view anchor, std::string_view words,
            std::string_view attributes = {}) {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y, anchor,
                         attributes, escaped(words));
  }

  void box(double x, double y, double width, double height, std::string_view fill) {
    body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", x, y,
                         width, height, fill);
  }

  void path(std::string_view points, std::string_view stroke) {
    body_ += fmt::format(
        R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2" stroke-linejoin="round"/>)", points,
        stroke);
  }

  void horizontal_axis(const Ruler& ruler, const Axis& axis, double middle, double bottom) {
    ruler.each_tick([&](double x, const std::string& label) {
      box(x - 0.5, top_, 1, bottom - top_, "#d8dde3");
      text(x, bottom + 15, "middle", label);
    });
    text(middle, bottom + 33, "middle", caption(axis));
  }

  static std::string caption(const Axis& axis) {
    return axis.scale == Scale::linear ? axis.title : axis.title + " (log scale)";
  }

  [[nodiscard]] std::string svg(double height) const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" role="img" )"
        R"(font-family="system-ui, sans-serif" font-size="12" fill="#1b1f24"><title>{2}</title>)"
        R"(<rect width="{0}" height="{1}" fill="#fff"/>{3}</svg>)"
        "\n",
        kWidth, height, escaped(title_), body_);
  }

 private:
  std::string title_;
  std::string body_;
  double top_ = 36;
};

}  // namespace

std::string bar_plot(const std::string& title, const Axis& axis, const std::vector<std::string>& categories,
                     const std::vector<Bars>& series) {
  std::vector<double> values;
  for (const Bars& bars : series)
    std::ranges::copy_if(bars.values, std::back_inserter(values),
                         [&](double value) { return drawable(value, axis.scale); });
  if (values.empty()) return {};
  values.push_back(axis.scale == Scale::linear ? 0 : std::ranges::min(values) / 1.5);
  const std::size_t letters =
      std::min(kMostLetters, std::ranges::max(categories, {}, &std::string::size).size());
  const double left = 16 + kLetterWidth * static_cast<double>(letters);
  const Ruler ruler{values, axis.scale, left, kWidth - 64};
  const auto is_drawn = [&](const Bars& bars, std::size_t c) { return drawable(bars.values[c], axis.scale); };
  const auto height = [&](std::size_t c) {
    return kBarGap + kBarHeight * std::max<double>(1, std::ranges::count_if(series, [&](const Bars& bars) {
                                                     return is_drawn(bars, c);
                                                   }));
  };

  Canvas canvas{title, series};
  double bottom = canvas.top();
  for (std::size_t c = 0; c < categories.size(); ++c) bottom += height(c);
  canvas.horizontal_axis(ruler, axis, (left + kWidth - 64) / 2, bottom);
  double y = canvas.top();
  for (std::size_t c = 0; c < categories.size(); y += height(c++)) {
    canvas.text(left - 8, y + height(c) / 2 + 4, "end", fmt::format("{:.{}}", categories[c], kMostLetters));
    double bar = y + kBarGap / 2;
    for (std::size_t s = 0; s < series.size(); ++s) {
      if (!is_drawn(series[s], c)) continue;
      const double end = ruler.at(series[s].values[c]);
      canvas.box(left, bar, std::max(end - left, 1.0), kBarHeight - 1.5, colour(s));
      canvas.text(end + 4, bar + 9, "start", figure(series[s].values[c]) + (series[s].capped[c] ? "*" : ""),
                  R"( font-size="10.5")");
      bar += kBarHeight;
    }
  }
  return canvas.svg(bottom + kAxisHeight);
}

std::string line_plot(const std::string& title, const Axis& x, const Axis& y,
                      const std::vector<Line>& lines) {
  std::vector<double> xs;
  std::vector<double> ys;
  const auto is_drawn = [&](const std::array<double, 2>& point) {
    return drawable(point[0], x.scale) && drawable(point[1], y.scale);
  };
  for (const Line& line : lines) {
    for (const auto& point : line.points) {
      if (!is_drawn(point)) continue;
      xs.push_back(point[0]);
      ys.push_back(point[1]);
    }
  }
  if (xs.empty()) return {};

  constexpr double kLeft = 88;
  constexpr double kRight = kWidth - 30;
  Canvas canvas{title, lines};
  const double bottom = canvas.top() + kLinesHeight;
  const Ruler across{xs, x.scale, kLeft, kRight};
  const Ruler up{ys, y.scale, bottom, canvas.top()};
  canvas.horizontal_axis(across, x, (kLeft + kRight) / 2, bottom);
  up.each_tick([&](double place, const std::string& label) {
    canvas.box(kLeft, place - 0.5, kRight - kLeft, 1, "#d8dde3");
    canvas.text(kLeft - 6, place + 4, "end", label);
  });
  canvas.text(kLinesHeight / 2 - bottom, 16, "middle", Canvas::caption(y),
              R"svg( transform="rotate(-90)")svg");
  for (std::size_t s = 0; s < lines.size(); ++s) {
    std::string points;
    for (const auto& point : lines[s].points) {
      if (!is_drawn(point)) continue;
      points += fmt::format("{:.1f},{:.1f} ", across.at(point[0]), up.at(point[1]));
      if (lines[s].points.size() < 40)
        canvas.box(across.at(point[0]) - 2.5, up.at(point[1]) - 2.5, 5, 5, colour(s));
    }
    canvas.path(points, colour(s));
  }
  return canvas.svg(bottom + kAxisHeight);
}

}  // namespace amortix::bench
