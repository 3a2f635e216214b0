#include "io/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "amortix/error.h"

namespace amortix::detail {

Output::Output(const std::filesystem::path& path)
    : name_{path == "-" ? "standard output" : path.string()},
      descriptor_{path == "-" ? STDOUT_FILENO
                              : ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)},
      owned_{path != "-"} {
  if (descriptor_ < 0)
    throw Error{fmt::format("{}: cannot write: {}", name_, std::generic_category().message(errno))};
}

Output::~Output() {
  if (owned_) ::close(descriptor_);
}

void Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR)
      throw std::system_error{errno, std::generic_category(), name_ + ": cannot write"};
    if (count > 0) bytes.remove_prefix(count);
  }
}

bool Output::is_terminal() const { return ::isatty(descriptor_) == 1; }

}  // namespace amortix::detail
