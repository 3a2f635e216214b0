#pragma once

#include <string>
#include <vector>

namespace amortix::cli {

/// Throws if an output would overwrite an input or another output, or if standard input would be
/// read twice. An empty path is one that was not given, and "-" is the standard stream.
void refuse_clashes(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs);

/// Throws, before any work is spent, if caches or weights could not be saved under this path.
void expect_replaceable(const std::string& path);

/// Makes the runs that save a file in one folder take turns. Where the folder cannot be locked they do not,
/// and the last one wins.
class FolderLock {
 public:
  explicit FolderLock(const std::string& file);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

}  // namespace amortix::cli
