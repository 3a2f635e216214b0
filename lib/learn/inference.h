// Training's amortized inference. An example's scores move little from one pass to the next, so its
// best earlier answer is where the caches look first, and what the search has to beat.
#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <vector>

#include "learn/example.h"
#include "solver/pipeline.h"

namespace amortix::detail {

class Inference {
 public:
  /// Thrown by `answer` once `Options::stop` says so.
  struct Stopped {};

  struct Care {
    bool no_epsilon = false;
    bool hasty = false;  ///< A good answer will do where the best would take the last resort.
  };

  struct Answer {
    const View& view;
    Labels labels;  ///< Empty if none was found.
    double gap;     ///< The most that any labelling scores above them.
  };

  explicit Inference(const Options& options) : stop_{options.stop}, pipeline_{options} {}

  /// The best labelling under the problem's own scores plus `learnt`, and `cost` for each mistake.
  /// Valid until the next call.
  Answer answer(const Example& example, std::span<const double> learnt, double cost, Labels incumbent,
                Care care);

  [[nodiscard]] Statistics statistics() const;

  double epsilon = 0;
  std::int64_t unproven = 0;  ///< Answers that should have been exact, and met the time limit.

 private:
  std::function<bool()> stop_;
  Pipeline pipeline_;
  ViewSlot slot_;
  std::vector<double> scores_;
  std::chrono::duration<double> elapsed_{};
};

}  // namespace amortix::detail
