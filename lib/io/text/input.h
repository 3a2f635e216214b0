#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct z_stream_s;

namespace amortix::detail {

/// The bytes of a file, or of standard input for "-", unpacked if they are gzipped.
///
/// zlib's `gzread` waits until its buffer is full, which would deadlock a program that sends one
/// problem through a pipe and waits for the answer. This returns whatever has arrived.
class Input {
 public:
  /// Throws if the file cannot be opened.
  explicit Input(const std::filesystem::path& path);

  /// Bytes in memory, which must outlive it.
  Input(std::string name, std::string_view bytes);

  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  /// Returns 0 only at the end. An error gives its cause alone.
  std::size_t read(std::span<char> bytes);

  /// Appends to `bytes` until it holds more than `most`, or the input ends. An error names the file.
  void read_beyond(std::size_t most, std::string& bytes);

  /// `read` then throws `refusal` rather than give more than `most` bytes in all; at once if the file is
  /// larger.
  void limit(std::size_t most, std::string refusal);

  /// While it waits for a pipe, `read` then asks `stop` now and then, and throws once that says true.
  void stop_when(std::function<bool()> stop) { stop_ = std::move(stop); }

  /// About how many bytes `read` has still to give. Only a regular file or memory can tell.
  [[nodiscard]] std::optional<double> bytes_left() const;

  /// What messages call the file.
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  void begin();
  std::size_t read_unlimited(std::span<char> bytes);
  std::size_t read_raw(std::span<char> bytes);
  std::size_t inflate_into(std::span<char> bytes);

  std::string name_;
  int descriptor_ = -1;
  std::string_view memory_;  // Where there is no descriptor, this is the text that is left.
  std::function<bool()> stop_;
  std::int64_t allowance_ = std::numeric_limits<std::int64_t>::max();
  std::string refusal_;
  bool owned_ = false;
  std::optional<std::int64_t> size_;  // This is what a regular file or the memory had to give at the start.
  std::int64_t raw_bytes_ = 0;        // This many of those have been read.
  std::int64_t given_bytes_ = 0;
  std::vector<char> buffer_;
  std::span<char> pending_;  // These bytes have been read into `buffer_`, and not yet used.
  std::unique_ptr<z_stream_s> gzip_;
  bool inside_member_ = false;
};

}  // namespace amortix::detail
