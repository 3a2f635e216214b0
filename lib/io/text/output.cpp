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

/// A rename is on the disk only once its folder is. A folder that cannot be read or synced is left to the
/// system.
void sync_folder(const fs::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  const int error = ::fsync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  if (error != 0 && error != EINVAL)
    throw std::system_error{error, std::generic_category(), folder.string() + ": cannot write"};
}

}  // namespace

fs::path follow_links(const fs::path& path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  for (int links = 0; fs::is_symlink(target, error); ++links) {
    if (links == kMostLinks) throw Error{path.string() + ": its symbolic links form a loop"};
    target = target.parent_path() / fs::read_symlink(target);
  }
  const fs::path plain = fs::weakly_canonical(target, error);
  return error ? target : plain;
}

fs::path replaceable_target(const fs::path& path) {
  fs::path target = follow_links(path);
  const auto refuse = [&](std::string_view cause) {
    throw Error{fmt::format("{}: {}", path.string(), cause)};
  };
  std::error_code absent;
  const fs::file_status status = fs::status(target, absent);
  if (fs::exists(status) && !fs::is_regular_file(status)) refuse("is not a regular file");

  // A rename would replace a read-only file, and the superuser has access to any.
  constexpr fs::perms kWritable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if (fs::exists(status) &&
      ((status.permissions() & kWritable) == fs::perms::none || ::access(target.c_str(), W_OK) != 0))
    refuse("the file is read-only, so it is not replaced");
  if (::access((target.parent_path() / "").c_str(), W_OK) != 0)
    refuse(fmt::format("cannot write in the folder {}: {}", target.parent_path().string(),
                       std::generic_category().message(errno)));
  return target;
}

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
    : target_{replaceable_target(path)},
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
  sync_folder(target_.parent_path());
}

void replace_file(const fs::path& path, std::string_view bytes) {
  Replacement file{path};
  file.write(bytes);
  file.commit();
}

}  // namespace amortix::detail
