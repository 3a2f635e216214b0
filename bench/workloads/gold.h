#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "amortix/amortix.h"
#include "model/instance.h"

namespace amortix::bench {

/// A stream's `gold` fields.
struct Gold {
  std::vector<std::vector<std::string>> labels;  ///< By problem and group; empty where there is none.
  std::string blank;                             ///< The label that F1 does not count as a find.
};

inline std::string blank_label(const EntityRelation::Schema& schema) { return schema.no_relation; }
inline std::string blank_label(const SemanticRoles::Schema& schema) { return schema.no_role; }
inline std::string blank_label(const Sequence::Schema& /*schema*/) { return "O"; }

/// Reads a stream that is known to be well formed.
[[nodiscard]] Gold read_gold(const std::string& path, std::size_t problems, std::string blank);

/// Micro-averaged F1 over single labels, apart for each kind of group.
class F1 {
 public:
  /// `labels` is empty if the problem got no answer.
  void add(const Gold& gold, std::size_t problem, const detail::Instance& instance, detail::Labels labels);

  /// In percent.
  [[nodiscard]] std::map<std::string, double> by_kind() const;

 private:
  struct Counts {
    int right = 0;
    int given = 0;
    int wanted = 0;
  };
  std::map<std::string, Counts> counts_;
};

}  // namespace amortix::bench
