#pragma once

#include <filesystem>
#include <string>

#include "bench/peers/flat_stream.h"

namespace amortix::bench {

/// Runs bench/peers.py, a copy of which is compiled in, on a stream that it keeps in a temporary folder.
class PythonPeers {
 public:
  PythonPeers(const FlatStream& stream, std::string python);
  PythonPeers(const PythonPeers&) = delete;
  PythonPeers& operator=(const PythonPeers&) = delete;
  ~PythonPeers();

  /// A peer that cannot run gives no optima, and a note.
  [[nodiscard]] Round run(const std::string& peer, double seconds) const;

 private:
  std::string python_;
  std::filesystem::path folder_;
};

}  // namespace amortix::bench
