#pragma once

#include <exception>
#include <filesystem>
#include <string>
#include <string_view>

namespace amortix::detail {

/// A file, or standard output for "-", that reports every failed write. It has no buffer.
class Output {
 public:
  /// Creates the file, or throws `Error`. Old content stays until the first byte is written, or the work ends
  /// without an exception.
  explicit Output(const std::filesystem::path& path) : Output{path, path} {}

  /// The same for a file that messages call by another name.
  Output(const std::filesystem::path& path, const std::filesystem::path& name);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  /// Throws `std::system_error`, since a full disk or a closed pipe is not bad input.
  void write(std::string_view bytes);

  /// Waits until what was written is on the disk.
  void sync();

  [[nodiscard]] bool is_terminal() const;

 private:
  [[nodiscard]] bool drop_old_content();

  std::string name_;
  int descriptor_;
  bool owned_;
  bool old_ = false;
  int exceptions_ = std::uncaught_exceptions();
};

/// The absolute path that a chain of symbolic links ends in, even if nothing is there yet.
[[nodiscard]] std::filesystem::path follow_links(const std::filesystem::path& path);

/// The same, for a file that is to be replaced. Throws if it is read-only or no regular file, or if its
/// folder cannot be written.
std::filesystem::path replaceable_target(const std::filesystem::path& path);

/// A file's next content, which takes the old one's place at once on `commit`. Until then a crash or a full
/// disk leaves the old content.
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  void write(std::string_view bytes) { output_.write(bytes); }
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
  Output output_;
};

void replace_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace amortix::detail
