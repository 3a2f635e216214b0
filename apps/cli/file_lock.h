#pragma once

#include <filesystem>

namespace amortix::cli {

/// Makes the runs that save one file take turns. The lock is on a file beside it, whose name ends in
/// ".amortix-lock" and which exists only meanwhile. The saved file cannot carry the lock, since a save
/// replaces it, and NFS cannot lock a folder.
///
/// On a file system without locks, the turn belongs to the run that created the lock file.
class FileLock {
 public:
  /// Waits for its turn. Throws if it cannot have one.
  explicit FileLock(const std::filesystem::path& file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  bool try_turn();

  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace amortix::cli
