#include "io/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <random>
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

void Output::sync() {
  if (::fsync(descriptor_) != 0)
    throw std::system_error{errno, std::generic_category(), name_ + ": cannot write"};
}

bool Output::is_terminal() const { return ::isatty(descriptor_) == 1; }

void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  const fs::path target = fs::weakly_canonical(fs::absolute(path));  // so that a link stays a link
  const fs::file_status old = fs::status(target);
  if (fs::exists(old) && !fs::is_regular_file(old)) throw Error{path.string() + ": is not a regular file"};
  const fs::path draft = fmt::format("{}.{:08x}.tmp", target.string(), std::random_device{}());
  try {
    Output output{draft};
    if (fs::exists(old)) fs::permissions(draft, old.permissions());
    output.write(bytes);
    output.sync();
    fs::rename(draft, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace amortix::detail
