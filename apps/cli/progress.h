#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string_view>

namespace amortix::cli {

/// A status line on standard error. It is silent unless that is a terminal.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  [[nodiscard]] bool is_visible() const { return terminal_; }

  /// The line changes a few times a second at most.
  [[nodiscard]] bool is_due() const {
    return is_visible() && (!shown_ || std::chrono::steady_clock::now() - last_ >= kInterval);
  }

  /// Replaces the line, if that is due.
  void show(std::string_view text) {
    if (!is_due()) return;
    fmt::print(stderr, "\r\033[K{}", text);
    shown_ = true;
    last_ = std::chrono::steady_clock::now();
  }

  void erase() {
    if (shown_) std::fputs("\r\033[K", stderr);
    shown_ = false;
  }

  /// Replaces the line with one that stays.
  void conclude(std::string_view text) {
    erase();
    if (terminal_) fmt::print(stderr, "{}\n", text);
  }

 private:
  static constexpr std::chrono::milliseconds kInterval{100};

  bool terminal_ = ::isatty(STDERR_FILENO) == 1;
  bool shown_ = false;
  std::chrono::steady_clock::time_point last_;
};

}  // namespace amortix::cli
