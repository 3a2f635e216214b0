#pragma once

#include <atomic>
#include <csignal>

namespace amortix::cli {

/// While it lives, the first Ctrl-C or SIGTERM only sets a flag, so that work can be saved. A second one ends
/// the program as usual.
class Interrupt {
 public:
  Interrupt() {
    handle_with([](int) { flag_ = true; });
  }
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;
  ~Interrupt() { handle_with(SIG_DFL); }

  static bool happened() { return flag_; }

 private:
  static void handle_with(void (*handler)(int)) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESETHAND;
    for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
  }

  static inline std::atomic<bool> flag_ = false;
};

}  // namespace amortix::cli
