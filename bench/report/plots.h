// Plots as standalone SVG. One without any point is an empty string.
// They are drawn here because the reports of amortix-bench must work without Python.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace amortix::bench {

enum class Scale { linear, logarithmic };

struct Axis {
  std::string title;
  Scale scale = Scale::linear;
};

/// One value for each category; NaN for none.
struct Bars {
  std::string name;
  std::vector<double> values;
  std::vector<bool> capped;  ///< Such a value gets a star.
};

struct Line {
  std::string name;
  std::vector<std::array<double, 2>> points;
};

[[nodiscard]] std::string bar_plot(const std::string& title, const Axis& axis,
                                   const std::vector<std::string>& categories,
                                   const std::vector<Bars>& series);
[[nodiscard]] std::string line_plot(const std::string& title, const Axis& x, const Axis& y,
                                    const std::vector<Line>& lines);

}  // namespace amortix::bench
