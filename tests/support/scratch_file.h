#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace amortix::test {

/// A file that is removed at the end of the test.
class ScratchFile {
 public:
  ScratchFile(std::string_view name, std::string_view content)
      : path_{std::filesystem::temp_directory_path() /
              ("amortix-" + std::to_string(::getpid()).append("-").append(name))} {
    std::ofstream{path_, std::ios::binary} << content;
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace amortix::test
