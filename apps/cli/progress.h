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
  explicit Progress(bool live = true) : live_{live} {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// Replaces the line, a few times a second at most.
  void show(std::string_view text) {
    const auto now = std::chrono::steady_clock::now();
    if (!terminal_ || !live_ || (shown_ && now - last_ < kInterval)) return;
    fmt::print(stderr, "\r\033[K{}", text);
    shown_ = true;
    last_ = now;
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
  bool live_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point last_;
};

}  // namespace amortix::cli
