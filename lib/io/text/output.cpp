#include "io/text/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "amortix/error.h"

namespace amortix::detail {
namespace {

namespace fs = std::filesystem;

/// Follows links, so that a link stays a link.
fs::path target_of(const fs::path& path) {
  fs::path target = fs::weakly_canonical(fs::absolute(path));
  if (fs::exists(target) && !fs::is_regular_file(target))
    throw Error{path.string() + ": is not a regular file"};
  return target;
}

}  // namespace

Output::Output(const fs::path& path, const fs::path& name)
    : name_{path == "-" ? "standard output" : name.string()},
      descriptor_{path == "-" ? STDOUT_FILENO : ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)},
      owned_{path != "-"} {
  if (descriptor_ < 0)
    throw Error{fmt::format("{}: cannot write: {}", name_, std::generic_category().message(errno))};
  old_ = owned_ && fs::is_regular_file(path) && !fs::is_empty(path);
}

Output::~Output() {
  if (std::uncaught_exceptions() == exceptions_) static_cast<void>(drop_old_content());
  if (owned_) ::close(descriptor_);
}

bool Output::drop_old_content() {
  old_ = old_ && ::ftruncate(descriptor_, 0) != 0;
  return !old_;
}

void Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = drop_old_content() ? ::write(descriptor_, bytes.data(), bytes.size()) : -1;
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

Replacement::Replacement(const fs::path& path)
    : target_{target_of(path)},
      draft_{fmt::format("{}.{:08x}.tmp", target_.string(), std::random_device{}())},
      output_{draft_, target_} {
  std::error_code ignored;
  if (fs::exists(target_, ignored))
    fs::permissions(draft_, fs::status(target_, ignored).permissions(), ignored);
}

Replacement::~Replacement() {
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

void Replacement::commit() {
  output_.sync();
  fs::rename(draft_, target_);
}

void replace_file(const fs::path& path, std::string_view bytes) {
  Replacement file{path};
  file.write(bytes);
  file.commit();
}

}  // namespace amortix::detail
