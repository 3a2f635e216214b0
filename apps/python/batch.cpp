#include "apps/python/batch.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/status.h"
#include "solver/worker_pool.h"
#include "tasks/rules_preset.h"

namespace amortix::python {
namespace {

constexpr std::int32_t kPadding = -1;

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

/// The arrays of the answers, with one row for each.
class Results {
 public:
  explicit Results(const py::dict& arrays)
      : status_{arrays, "status"}, by_{arrays, "by"}, score_{arrays, "score"}, bound_{arrays, "bound"} {
    for (const py::handle own : arrays["labels"]) labels_.emplace_back(own);
    for (const py::handle own : arrays["clusters"]) clusters_.emplace_back(own);
  }

  template <class Task>
  void write(const Task& task, std::size_t row, const Places& places,
             const typename Task::Answer& answer) const {
    *status_.of<std::uint8_t>(row) = static_cast<std::uint8_t>(answer.status);
    *by_.of<std::uint8_t>(row) = static_cast<std::uint8_t>(answer.by);
    *score_.of<double>(row) = answer.score;
    *bound_.of<double>(row) = answer.bound;
    write_labels(task, row, places, answer);
  }

 private:
  static void scatter(std::span<const int> labels, std::span<const int> places, const Array& array,
                      std::size_t row) {
    auto* out = array.of<std::int32_t>(row);
    std::fill_n(out, array.part(), kPadding);
    for (std::size_t i = 0; i < labels.size(); ++i) out[places[i]] = labels[i];
  }

  void write_labels(const EntityRelation& task, std::size_t row, const Places& places,
                    const EntityRelation::Answer& answer) const {
    scatter(answer.entities, places.items, labels_[0], row);
    if (!task.schema().multi_label) return scatter(answer.relations, places.pairs, labels_[1], row);
    for (std::size_t p = 0; p < answer.relation_sets.size(); ++p) {
      for (const int relation : answer.relation_sets[p])
        labels_[1].of<bool>(row)[places.pairs[p] * task.schema().relation_labels.size() + relation] = true;
    }
  }

  void write_labels(const SemanticRoles& /*task*/, std::size_t row, const Places& places,
                    const SemanticRoles::Answer& answer) const {
    scatter(answer.roles, places.items, labels_[0], row);
  }

  void write_labels(const Sequence& /*task*/, std::size_t row, const Places& /*places*/,
                    const Sequence::Answer& answer) const {
    static_assert(Sequence::kSkipped == kPadding);
    auto* out = labels_[0].of<std::int32_t>(row);
    std::fill(std::ranges::copy(answer.tags, out).out, out + labels_[0].part(), kPadding);
  }

  /// The array has two numbers for each listed pair, or else one for each row of a square matrix.
  static void write_clusters(std::span<const int> clusters, std::span<const int> places, const Array& array,
                             std::size_t row) {
    auto* out = array.of<std::int32_t>(row);
    std::fill_n(out, array.part(), kPadding);
    for (int end = 0; const int cluster : clusters) {
      const int place = places[end / 2], side = end++ % 2, items = array.size(1);
      out[array.axes() > 2 ? 2 * place + side : side == 0 ? place / items : place % items] = cluster;
    }
  }

  void write_labels(const Rules& task, std::size_t row, const Places& places,
                    const Rules::Answer& answer) const {
    const auto& program = static_cast<const detail::RulesPreset&>(*detail::Access::preset(task)).program;
    auto clusters = clusters_.begin();
    for (std::size_t p = 0; p < labels_.size(); ++p) {
      const detail::ItemKind& kind = detail::Access::preset(task)->kinds[p];
      if (program.is_partition(static_cast<int>(p)))
        write_clusters(answer.feasible() ? answer.clusters[p] : detail::Labels{}, places.tuples[p],
                       *clusters++, row);
      const auto own = answer.feasible() ? std::span{answer.labels[p]} : std::span<const int>{};
      if (!kind.multi_label) scatter(own, places.tuples[p], labels_[p], row);
      for (std::size_t i = 0, width = kind.width(); kind.multi_label && i < own.size(); ++i)
        labels_[p].of<bool>(row)[places.tuples[p][i / width] * width + i % width] = own[i] != 0;
    }
  }

  void write_labels(const Model& /*model*/, std::size_t row, const Places& /*places*/,
                    const Model::Answer& answer) const {
    for (const Variable variable : answer.ones) labels_[0].of<bool>(row)[variable.index] = true;
  }

  Array status_, by_, score_, bound_;
  std::vector<Array> labels_;    // It has an array for each kind of item,
  std::vector<Array> clusters_;  // and this one for each partition.
};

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

template <class Task>
void solve_all(const Task& task, const Batch& batch, const Results& results, int best, Session& session) {
  std::size_t count = batch.size();
  detail::Access::workers(session.solver)
      .run_batch(count, [&](detail::Worker& worker, std::size_t& next, std::size_t end) {
        session.signals.poll();
        Share<Task> share{task, batch, results, session.signals, end};
        best == 0 ? share.solve(worker, next) : share.solve_best(worker, next, best);
      });
}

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

void solve_batch(Session& session, const Task& task, const py::dict& problems, const py::dict& answers,
                 int best) {
  const Batch batch{problems};
  const Results results{answers};
  session.signals.during([&] {
    std::visit([&](const auto& own) { solve_all(own, batch, results, best, session); }, task.value);
  });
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
