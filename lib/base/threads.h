// The one place where threads are started.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

namespace amortix::detail {

/// Some hosts, such as Python, learn of Ctrl-C only when their own thread asks. So a thread that waits for
/// another asks this often.
inline constexpr std::chrono::milliseconds kBetweenPolls{5};

/// Calls `work(index)` for each index below `count`, with 0 in this thread and each other in a new one. It
/// calls `poll` for as long as it waits for the others, and throws what the lowest index has thrown.
void run_in_threads(std::size_t count, const std::function<void(std::size_t)>& work,
                    const std::function<void()>& poll);

}  // namespace amortix::detail
