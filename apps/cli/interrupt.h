#pragma once

#include <atomic>
#include <csignal>
#include <ctime>

namespace amortix::cli {

/// While it lives, Ctrl-C or SIGTERM only sets a flag, so that work can be saved. Another one, a second or
/// two later, ends the program as usual; `timeout` sends two at once.
class Interrupt {
 public:
  Interrupt() { handle_with(note); }
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;
  ~Interrupt() { handle_with(SIG_DFL); }

  static bool happened() { return first_ != 0; }

 private:
  static void note(int signal) {
    if (first_ == 0) first_ = std::time(nullptr);
    if (std::time(nullptr) <= first_ + 1) return;
    handle_with(SIG_DFL);
    std::raise(signal);
  }

  static void handle_with(void (*handler)(int)) {
    struct sigaction action {};
    action.sa_handler = handler;
    for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
  }

  static inline std::atomic<std::time_t> first_ = 0;
};

}  // namespace amortix::cli
