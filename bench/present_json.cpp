#include <nlohmann/json.hpp>

#include "bench/learn.h"
#include "bench/present.h"

namespace amortix {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pass, number, estimated, primal, dual, gap, mistakes, solver_calls,
                                   seconds)

}  // namespace amortix

namespace amortix::bench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rate, queries, hits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Phase, problems, solver_calls, subgradient_steps, without_call, differing,
                                   cache_bytes, seconds, lookup_seconds, solver_seconds, all,
                                   argmax_infeasible, kinds, conditions, f1, argmax_f1)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cell, split, reuse, capped, cold, warm, hit_rates)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Closing, problem, bound, best)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Study, stream, problems, argmax_infeasible, cells, redundancy, closing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Peer, name, microseconds, answered, refused, differing, solver_calls,
                                   capped, amortix_microseconds, note)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Race, stream, problems, peers, tail_microseconds,
                                   warm_glpk_median_microseconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Course, inference, converged, passes)

namespace {

std::string document(const char* key, const nlohmann::json& list) {
  return nlohmann::json{{key, list}}.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string to_json(const std::vector<Study>& studies) { return document("streams", studies); }
std::string to_json(const std::vector<Race>& races) { return document("streams", races); }
std::string to_json(const std::vector<Course>& courses) { return document("runs", courses); }

}  // namespace amortix::bench
