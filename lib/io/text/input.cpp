#include "io/text/input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <new>
#include <string_view>
#include <system_error>

#include "amortix/error.h"

namespace amortix::detail {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{1} << 16U;
constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr int kMillisecondsBetweenPolls = 50;
constexpr int kGzipWindow = MAX_WBITS + 16;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

Input::Input(const std::filesystem::path& path)
    : name_{path == "-" ? "standard input" : path.string()}, owned_{path != "-"} {
  if (std::error_code ignored; owned_ && std::filesystem::is_directory(path, ignored)) {
    throw Error{fmt::format("{}: is a directory, not a file", name_)};
  }
  descriptor_ = owned_ ? ::open(path.c_str(), O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
  if (descriptor_ < 0) throw Error{fmt::format("{}: cannot open: {}", name_, last_error())};
  struct stat status {};
  if (::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
}

Input::Input(std::string name, std::string_view bytes)
    : name_{std::move(name)}, memory_{bytes}, size_{std::ssize(bytes)} {}

Input::~Input() {
  if (gzip_) inflateEnd(gzip_.get());
  if (owned_) ::close(descriptor_);
}

void Input::limit(std::size_t most, std::string refusal) {
  allowance_ = static_cast<std::int64_t>(most);
  refusal_ = std::move(refusal);
  if (size_ > allowance_) allowance_ = 0;
}

std::optional<double> Input::bytes_left() const {
  const std::int64_t used = raw_bytes_ - std::ssize(pending_);
  if (!size_ || used == 0) return std::nullopt;
  const double unpacking = static_cast<double>(given_bytes_) / static_cast<double>(used);
  return unpacking * static_cast<double>(std::max<std::int64_t>(*size_ - used, 0));
}

std::size_t Input::read(std::span<char> bytes) {
  const std::size_t count = read_unlimited(bytes);
  given_bytes_ += static_cast<std::int64_t>(count);
  allowance_ -= static_cast<std::int64_t>(count);
  if (allowance_ < 0) throw Error{refusal_};
  return count;
}

std::size_t Input::read_unlimited(std::span<char> bytes) {
  if (buffer_.empty()) begin();
  if (gzip_) return inflate_into(bytes);
  if (pending_.empty()) return read_raw(bytes);
  const std::size_t count = std::min(bytes.size(), pending_.size());
  std::copy_n(pending_.begin(), count, bytes.begin());
  pending_ = pending_.subspan(count);
  return count;
}

void Input::read_beyond(std::size_t most, std::string& bytes) {
  std::vector<char> chunk(kBufferBytes);
  try {
    for (std::size_t count = 1; count > 0 && bytes.size() <= most; bytes.append(chunk.data(), count))
      count = read(chunk);
  } catch (const Error& error) {
    throw Error{fmt::format("{}: {}", name_, error.what())};
  }
}

void Input::begin() {
  buffer_.resize(kBufferBytes);
  std::size_t count = read_raw(buffer_);
  if (count == 1 && buffer_[0] == kGzipMagic[0]) count += read_raw(std::span{buffer_}.subspan(1));
  pending_ = std::span{buffer_}.first(count);
  if (!std::string_view{buffer_.data(), count}.starts_with(kGzipMagic)) return;
  gzip_ = std::make_unique<z_stream>();
  if (inflateInit2(gzip_.get(), kGzipWindow) != Z_OK) throw std::bad_alloc{};
}

std::size_t Input::read_raw(std::span<char> bytes) {
  if (descriptor_ < 0) {
    const std::size_t count = memory_.copy(bytes.data(), bytes.size());
    memory_.remove_prefix(count);
    raw_bytes_ += static_cast<std::int64_t>(count);
    return count;
  }
  for (;;) {
    for (pollfd request{descriptor_, POLLIN, 0}; stop_;) {
      if (stop_()) throw Error{"interrupted"};
      if (::poll(&request, 1, kMillisecondsBetweenPolls) > 0) break;
    }
    const ssize_t count = ::read(descriptor_, bytes.data(), bytes.size());
    raw_bytes_ += std::max<ssize_t>(count, 0);
    if (count >= 0) return count;
    if (errno != EINTR) throw Error{"cannot read: " + last_error()};
  }
}

std::size_t Input::inflate_into(std::span<char> bytes) {
  z_stream& stream = *gzip_;
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = bytes.size();
  for (;;) {
    // Tapes and block devices pad a file with zeros after its last member.
    while (!inside_member_ && !pending_.empty() && pending_[0] == 0) pending_ = pending_.subspan(1);
    stream.next_in = reinterpret_cast<Bytef*>(pending_.data());
    stream.avail_in = pending_.size();
    inside_member_ |= !pending_.empty();
    const int code = inflate(&stream, Z_SYNC_FLUSH);
    pending_ = pending_.last(stream.avail_in);
    if (code == Z_STREAM_END) {  // Another gzip member may follow.
      inflateReset(&stream);
      inside_member_ = false;
    }
    // What came before the damage is handed over first; zlib then repeats the error.
    if (stream.avail_out < bytes.size()) return bytes.size() - stream.avail_out;
    if (code != Z_OK && code != Z_STREAM_END && code != Z_BUF_ERROR) {
      throw Error{
          fmt::format("the gzip data is damaged ({})", stream.msg != nullptr ? stream.msg : zError(code))};
    }
    if (!pending_.empty()) continue;
    pending_ = std::span{buffer_}.first(read_raw(buffer_));
    if (pending_.empty() && inside_member_) throw Error{"the gzip data is cut off"};
    if (pending_.empty()) return 0;
  }
}

}  // namespace amortix::detail
