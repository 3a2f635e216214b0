#include "apps/python/batch.h"

#include <fmt/core.h>

#include <algorithm>

#include "apps/python/results.h"
#include "base/hash.h"
#include "model/status.h"
#include "solver/worker_pool.h"

namespace amortix::python {
namespace {

/// The number of pairs before the whole blocks of padding at the end, which are quick to tell.
int without_padding(const std::int32_t* pairs, int count) {
  constexpr int kBlock = 16;
  for (; count >= kBlock; count -= kBlock) {
    const std::int32_t* block = pairs + 2 * (count - kBlock);
    std::int32_t signs = -1;
    for (int i = 0; i < 2 * kBlock; ++i) signs &= block[i];
    if (signs >= 0) break;
  }
  return count;
}

/// Solves the problems from `next` to `end` of a batch.
template <class Task>
struct Share {
  /// Reads a problem into a lane, where it stays until its answer is written.
  detail::ProblemRef read(std::size_t index, std::size_t lane) {
    if (signals.raised()) throw Error{"interrupted"};
    problems[lane].clear();
    batch.read(index, places[lane], problems[lane]);
    if (index + 1 < end) batch.prefetch(index + 1);
    return detail::Access::refer(task, problems[lane]);
  }

  void solve(detail::Worker& worker, std::size_t& next) {
    typename Task::Answer answer;
    const auto pose = [&](std::size_t index, std::size_t lane) {
      return worker.pose(read(index, lane), lane);
    };
    const auto give = [&](std::size_t index, std::size_t lane, const detail::Instance& instance,
                          const Result& result, detail::Labels labels) {
      instance.preset->unpack(instance, labels, static_cast<Result&>(answer) = result);
      results.write(task, index, places[lane], answer);
    };
    while (next < end) worker.solve_some(next, end, pose, give);
  }

  void assess(detail::Worker& worker, std::size_t& next, Chunks& chunks) {
    typename Task::Answer answer;
    for (detail::Assessment assessment; next < end; ++next) {
      const detail::Instance& instance = worker.load(read(next, 0));
      const detail::Labels labels = worker.solve(instance, answer);
      instance.preset->unpack(instance, labels, answer);
      results.write(task, next, places[0], answer);
      assessment.write(instance, answer, labels, results.extras, worker);
      results.write(next, places[0], assessment);
      for (const LabelledSpan& own : assessment.chunks)
        chunks[next].emplace_back(own.start, own.end, own.label, own.probability);
    }
  }

  /// A problem's samples depend on the seed and on its place in the batch, and not on the threads.
  void sample(detail::Worker& worker, std::size_t& next, int count, std::uint64_t seed) {
    for (; next < end; ++next) {
      std::vector<typename Task::Answer> answers;
      detail::draw_samples(
          worker.load(read(next, 0)), count, detail::mixed(detail::mixed(1, seed), next),
          worker, [&]() -> auto& { return answers.emplace_back(); });
      for (int i = 0; i < count; ++i) results.write(task, next * count + i, places[0], answers[i]);
    }
  }

  void solve_best(detail::Worker& worker, std::size_t& next, int best) {
    for (; next < end; ++next) {
      std::vector<typename Task::Answer> answers;
      worker.solve_best(
          read(next, 0), best, [&]() -> auto& { return answers.emplace_back(); });
      // No further answer exists, unless a limit has cut the list short.
      typename Task::Answer none;
      none.status = detail::is_proven(answers.back().status) ? Status::infeasible : Status::unknown;
      answers.resize(best, none);
      for (int rank = 0; rank < best; ++rank)
        results.write(task, next * best + rank, places[0], answers[rank]);
    }
  }

  const Task& task;
  const Batch& batch;
  const Results& results;
  const Signals& signals;
  std::size_t end;
  std::array<typename Task::Problem, detail::kLanes> problems{};
  std::array<Places, detail::kLanes> places{};
};

}  // namespace

Batch::Batch(const py::dict& arrays)
    : scores_{arrays, "scores"},
      lengths_{arrays, "lengths"},
      mask_{arrays, "mask"},
      spans_{arrays, "spans"},
      pair_scores_{arrays, "relation_scores"},
      pairs_{arrays, "pairs"},
      pair_mask_{arrays, "pair_mask"} {
  if (!arrays.contains("predicates")) return;
  for (const py::handle own : arrays["predicates"]) predicates_.emplace_back(own.cast<py::dict>());
}

int Batch::length(std::size_t index) const {
  return lengths_ ? std::clamp(*lengths_.of<const std::int32_t>(index), 0, scores_.size(1)) : scores_.size(1);
}

void Batch::find_items(std::size_t index, Places& places) const {
  places.items.clear();
  const auto* mask = mask_.of<const std::uint8_t>(index);
  for (int i = 0, end = length(index); i < end; ++i) {
    if (mask == nullptr || mask[i] != 0) places.items.push_back(i);
  }
}

void Batch::find_pairs(std::size_t index, Places& places) const {
  const int entities = scores_.size(1);
  places.index_of.assign(entities, -1);
  for (int i = 0; i < std::ssize(places.items); ++i) places.index_of[places.items[i]] = i;
  places.pairs.clear();
  places.ends.clear();
  const auto* pairs = pairs_.of<const std::int32_t>(index);
  const auto* mask = pair_mask_.of<const std::uint8_t>(index);
  for (int p = 0, count = without_padding(pairs, pair_scores_.size(1)); p < count; ++p) {
    const int head = pairs[2 * p];
    const int tail = pairs[2 * p + 1];
    if ((head | tail) < 0 || (mask != nullptr && mask[p] == 0)) continue;
    if (std::max(head, tail) >= entities)
      throw Error{
          fmt::format("pairs[{}]: ({}, {}) is out of range for {} entities", p, head, tail, entities)};
    if (places.index_of[head] < 0 || places.index_of[tail] < 0) continue;
    places.pairs.push_back(p);
    places.ends.push_back(places.index_of[head]);
    places.ends.push_back(places.index_of[tail]);
  }
}

void Batch::read(std::size_t index, Places& places, EntityRelation::Problem& problem) const {
  find_items(index, places);
  if (const auto* spans = spans_.of<const std::int32_t>(index)) {
    for (const int i : places.items)
      problem.add_entity(spans[2 * i], spans[2 * i + 1], scores_.rows(index, i, 1));
  } else {
    each_run(places.items,
             [&](int first, int count) { problem.add_entities(count, scores_.rows(index, first, count)); });
  }
  find_pairs(index, places);
  each_run(places.pairs, [&](int first, int count) {
    problem.add_relations(std::span{places.ends}.subspan(2 * problem.relations(), 2 * count),
                          pair_scores_.rows(index, first, count));
  });
}

void Batch::read(std::size_t index, Places& places, SemanticRoles::Problem& problem) const {
  find_items(index, places);
  const auto* spans = spans_.of<const std::int32_t>(index);
  each_run(places.items, [&](int first, int count) {
    problem.add_candidates({spans + 2 * first, spans + 2 * (first + count)},
                           scores_.rows(index, first, count));
  });
}

void Batch::read(std::size_t index, Places& /*places*/, Sequence::Problem& problem) const {
  const auto* mask = mask_.of<const std::uint8_t>(index);
  int end = length(index);
  while (mask != nullptr && end > 0 && mask[end - 1] == 0) --end;
  for (int first = 0; first < end;) {
    const int last = mask == nullptr ? end : static_cast<int>(std::find(mask + first, mask + end, 0) - mask);
    problem.add_tokens(last - first, scores_.rows(index, first, last - first));
    if (last < end) problem.skip_token();
    first = last + 1;
  }
}

void Batch::read(std::size_t index, Places& places, Rules::Problem& problem) const {
  places.tuples.resize(predicates_.size());
  for (std::size_t p = 0; p < predicates_.size(); ++p)
    predicates_[p].read(index, p, places.tuples[p], detail::Access::data(problem).write());
}

void Batch::read(std::size_t index, Places& /*places*/, Model::Problem& problem) const {
  if (scores_.part() > 0) problem.set_all(scores_.scores(index, 0, scores_.part()));
}

Chunks solve_batch(Session& session, const Task& task, const py::dict& problems, const py::dict& answers,
                   int count, std::optional<std::uint64_t> seed) {
  const Batch batch{problems};
  const Results results{answers};
  std::size_t size = batch.size();
  Chunks chunks(results.extras.spans ? size : 0);
  const auto solve_all = [&]<class Own>(const Own& own) {
    results.extras.expect_fit(*detail::Access::preset(own));
    batch.examine_scores(own, session.solver);
    detail::Access::workers(session.solver)
        .run_batch(size, [&](detail::Worker& worker, std::size_t& next, std::size_t end) {
          session.signals.poll();
          Share<Own> share{own, batch, results, session.signals, end};
          if (count > 0)
            return seed ? share.sample(worker, next, count, *seed) : share.solve_best(worker, next, count);
          results.extras.any() ? share.assess(worker, next, chunks) : share.solve(worker, next);
        });
  };
  session.signals.during([&] { std::visit(solve_all, task.value); });
  return chunks;
}

std::vector<std::optional<std::vector<std::string>>> find_conflicts(Session& session, const Task& task,
                                                                    const py::dict& problems) {
  const Batch batch{problems};
  std::size_t count = batch.size();
  std::vector<std::optional<std::vector<std::string>>> conflicts(count);
  const auto find_all = [&]<class Own>(const Own& own) {
    detail::Access::workers(session.solver)
        .run_batch(count, [&](detail::Worker& worker, std::size_t& next, std::size_t end) {
          for (Places places; next < end; ++next) {
            if (session.signals.poll()) throw Error{"interrupted"};
            typename Own::Problem problem;
            batch.read(next, places, problem);
            conflicts[next] = worker.conflict(detail::Access::refer(own, problem));
          }
        });
  };
  session.signals.during([&] { std::visit(find_all, task.value); });
  return conflicts;
}

}  // namespace amortix::python
