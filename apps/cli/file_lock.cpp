#include "apps/cli/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <system_error>
#include <thread>

#include "programs/programs.h"

namespace amortix::cli {
namespace {

constexpr std::chrono::milliseconds kBetweenTries{20};

// Without locks, nothing says that a run was killed in its turn. A save takes seconds, so an older lock file
// is stale.
constexpr std::chrono::minutes kLongestTurn{5};

}  // namespace

FileLock::FileLock(const std::filesystem::path& file) : path_{detail::follow_links(file) += ".amortix-lock"} {
  while (!try_turn()) {
    if (descriptor_ >= 0) ::close(descriptor_);
    std::this_thread::sleep_for(kBetweenTries);
  }
}

FileLock::~FileLock() {
  ::unlink(path_.c_str());
  ::close(descriptor_);
}

bool FileLock::try_turn() {
  constexpr int kFlags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
  descriptor_ = ::open(path_.c_str(), kFlags | O_CREAT | O_EXCL, 0666);
  const bool created = descriptor_ >= 0, exists = !created && errno == EEXIST;
  if (created) ::fchmod(descriptor_, 0666);  // Another user's run must be able to wait for its turn.
  if (exists) descriptor_ = ::open(path_.c_str(), kFlags);
  if (descriptor_ < 0 && exists && errno == ENOENT) return false;
  if (descriptor_ < 0)
    throw std::system_error{errno, std::generic_category(), path_.string() + ": cannot lock"};

  int result = 0;
  while ((result = ::flock(descriptor_, LOCK_EX)) != 0 && errno == EINTR) continue;
  if (result != 0) {
    std::error_code gone;
    const auto made = std::filesystem::last_write_time(path_, gone);
    if (!gone && decltype(made)::clock::now() - made > kLongestTurn && !created) ::unlink(path_.c_str());
    return created;
  }

  // The run that had the turn removes the file as it leaves, and a lock on a removed file excludes nobody.
  struct stat locked {
  }, current{};
  return ::fstat(descriptor_, &locked) == 0 && ::stat(path_.c_str(), &current) == 0 &&
         locked.st_ino == current.st_ino;
}

}  // namespace amortix::cli
