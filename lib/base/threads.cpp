#include "base/threads.h"

#include <future>
#include <vector>

namespace amortix::detail {

void run_in_threads(std::size_t count, const std::function<void(std::size_t)>& work,
                    const std::function<void()>& poll) {
  std::vector<std::future<void>> others;
  for (std::size_t index = 1; index < count; ++index)
    others.push_back(std::async(std::launch::async, std::cref(work), index));
  work(0);
  for (std::future<void>& other : others) {
    while (other.wait_for(kBetweenPolls) == std::future_status::timeout) poll();
    other.get();
  }
}

}  // namespace amortix::detail
