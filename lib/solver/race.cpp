#include "solver/race.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/argmax.h"

namespace amortix::detail {
namespace {

// The leader's first turn is this many times its usual work, and at least this long.
constexpr double kUsualTurns = 4;
constexpr double kShortestTurn = 100'000;
constexpr double kFirstWorkPerTerm = 100;
constexpr double kLongestTurn = 1e18;

// Our own ways get this many times the work up to a doubted claim, and at least about half a minute.
constexpr std::int64_t kPatienceAfterClaim = 20, kLeastPatience = 30'000'000'000;

// However rarely a way has won, it keeps this much of its share.
constexpr double kLeastOfShare = 0.25;

// Trials may cost this share of all work. Each of a class's first few problems pays for a whole trial if it
// is quick, so that a short stream finds its best way too.
constexpr double kTrialShare = 0.03;
constexpr std::int64_t kEarlyTrials = 3;
constexpr double kMostWorkOfEarlyTrial = 1e6;

// A challenger takes the lead once it has needed under this share of the leader's work, over so many
// problems.
constexpr double kDecisiveRatio = 0.8;
constexpr int kDecisiveDuels = 3;

}  // namespace

Race::Race(std::shared_ptr<const Structure> structure, bool only_glpk)
    : structure_{std::move(structure)}, ways_{structure_, lessons_.cuts, only_glpk} {}

void Race::adopt(const Lessons& saved) {
  if (!lessons_.leader) lessons_.leader = saved.leader;
  if (lessons_.cuts.size() == 0) lessons_.cuts = saved.cuts;
}

Outcome Race::maximise(const Query& query, std::span<int> labels) {
  const Layout& layout = structure_->layout;
  losses_.resize(layout.variables());
  found_.resize(layout.groups());
  if (!write_losses(layout, query.scores, losses_)) return {Status::infeasible, By::argmax};
  loss_ = query.incumbent.empty() ? kInfinity : total_score(layout, losses_, query.incumbent);
  std::ranges::copy(query.incumbent, labels.begin());
  standing_ = {Status::unknown, By::dual};
  patience_ = kEndless;

  line_up(query);
  if (const Runner* winner = run(query, labels)) {
    learn(*winner, query);
  } else if (loss_ < kInfinity) {
    standing_.status = Status::bounded;
    standing_.gap = std::max(0.0, loss_ + standing_.bound) + kTolerance * loss_;
  }
  return standing_;
}

void Race::line_up(const Query& query) {
  runners_.clear();
  for (std::size_t w = 0; w < kWays.size(); ++w) {
    if (const auto way = static_cast<Way>(w); ways_.is_open(way, query))
      runners_.push_back(
          {way, ways_.only_glpk() ? is_glpk(way) : way != Way::sparse || way == lessons_.leader});
  }
  const Way first = lessons_.leader.value_or(Way::matching);
  std::stable_partition(runners_.begin(), runners_.end(),
                        [first](const Runner& runner) { return runner.way == first; });
}

double Race::share_of(Way way) {
  if (way == lessons_.leader || (way == Way::local && loss_ == kInfinity)) return 1;
  if (!lessons_.leader) return traits_of(way).share;
  const auto wins = [this](Way own) { return static_cast<double>(1 + record_of(own).wins); };
  return std::clamp(wins(way) / wins(*lessons_.leader), kLeastOfShare * traits_of(way).share, 1.0);
}

/// Returns the winner, if there is one before all have given up or the time is up.
const Race::Runner* Race::run(const Query& query, std::span<int> labels) {
  const auto size = static_cast<double>(structure_->rows.nonzeros() + losses_.size());
  double turn =
      std::max({kShortestTurn, kUsualTurns * usual_work_, usual_work_ == 0 ? kFirstWorkPerTerm * size : 0});
  for (; call_provers(); turn *= 2) {
    for (Runner& runner : runners_) {
      if (!runner.running) continue;
      const bool alone =
          runner.way != Way::local && std::ranges::count(runners_, true, &Runner::running) == 1;
      const double work = share_of(runner.way) * turn;
      if (!alone && runner.way != lessons_.leader &&
          work < static_cast<double>(ways_.work_to_begin(runner.way)))
        continue;
      const bool is_endless = (alone && !standing_.doubted) || runner.way == Way::matching;
      take_turn(runner, is_endless ? kEndless : static_cast<std::int64_t>(std::min(work, kLongestTurn)),
                query, labels);
      if (is_proven(standing_.status)) return &runner;
      standing_.gap_allowed = standing_.work > patience_ && query.deadline->seconds_left() == kInfinity;
      if (standing_.gap_allowed || query.deadline->passed()) return nullptr;
    }
  }
  return nullptr;
}

/// Two ways stand by in case GLPK gives up or is doubted: the simplex, where only GLPK is wanted, and the
/// sparse one, for when the simplex has given up. Returns whether any way that runs may end the race.
bool Race::call_provers() {
  const auto may_prove = [](const Runner& own) { return own.running && own.way != Way::local; };
  if (!standing_.doubted && std::ranges::any_of(runners_, may_prove)) return true;
  for (const Way way : {Way::simplex, Way::sparse}) {
    Runner& runner = *std::ranges::find(runners_, way, &Runner::way);
    runner.running |= !runner.begun;
    if (runner.running) return true;
  }
  return std::ranges::any_of(runners_, may_prove);
}

/// Once GLPK has finished in one of its ways, it has nothing more to find in the other.
void Race::note_doubt(const Outcome& outcome) {
  standing_.doubted = true;
  if (outcome.paused) return;
  for (Runner& runner : runners_) runner.running &= !is_glpk(runner.way);
  patience_ = std::max(kLeastPatience, kPatienceAfterClaim * standing_.work);
}

void Race::take_turn(Runner& runner, std::int64_t work, const Query& query, std::span<int> labels) {
  Query own = query;
  own.incumbent = loss_ < kInfinity ? Labels{labels} : Labels{};
  own.work = work;
  own.resumes = std::exchange(runner.begun, true);
  const Outcome outcome = ways_.run(runner.way, own, found_);
  runner.work += outcome.work;
  runner.running = outcome.paused;
  standing_.work += outcome.work;
  if (outcome.doubted) note_doubt(outcome);
  standing_.bound = std::min(standing_.bound, outcome.bound);
  if (const double loss = outcome.feasible() ? total_score(structure_->layout, losses_, found_) : kInfinity;
      loss < loss_) {
    loss_ = loss;
    std::ranges::copy(found_, labels.begin());
  }
  if (runner.way != Way::local && (outcome.paused || is_proven(outcome.status))) standing_.by = outcome.by;
  if (outcome.status == Status::optimal || (outcome.status == Status::infeasible && loss_ == kInfinity))
    standing_.status = outcome.status;
  query.show(standing_.bound, -loss_);
}

void Race::learn(const Runner& winner, const Query& query) {
  constexpr double kWeightOfLatest = 0.125;
  if (ways_.only_glpk() && !is_glpk(winner.way))
    return learn(*std::ranges::find_if(runners_, [](const Runner& own) { return is_glpk(own.way); }), query);
  const bool first = !lessons_.leader || runners_[0].way != lessons_.leader;
  if (!lessons_.leader) lessons_.leader = winner.way;
  const std::int64_t wins = ++record_of(winner.way).wins;
  credit_ += kTrialShare * static_cast<double>(standing_.work);
  const auto work = static_cast<double>(winner.work);
  if (winner.way != lessons_.leader) {
    // The leader has not finished, so it would have needed more than it has had.
    if (!first) note_duel(winner.way, work, 2 * static_cast<double>(runners_[0].work));
    return;
  }
  usual_work_ += std::max(kWeightOfLatest, 1.0 / static_cast<double>(wins)) * (work - usual_work_);
  if (first) return;
  if (wins <= 1 + kEarlyTrials && work < kMostWorkOfEarlyTrial) credit_ += work;
  hold_trial(query, winner.work);
}

/// A way that is ahead in its duels is tried again at once. Otherwise it is the one whose trials have cost
/// least.
void Race::hold_trial(const Query& query, std::int64_t leader_work) {
  const auto priority = [this](const Runner& runner) {
    const Record& record = record_of(runner.way);
    return record.duels > 0 ? -1 : record.trial_work;
  };
  const Runner* challenger = nullptr;
  for (const Runner& runner : std::span{runners_}.subspan(1)) {
    if (!runner.running || runner.way == Way::local || (standing_.doubted && is_glpk(runner.way)) ||
        ways_.work_to_begin(runner.way) > leader_work)
      continue;
    if (challenger == nullptr || priority(runner) < priority(*challenger)) challenger = &runner;
  }
  if (challenger == nullptr ||
      (record_of(challenger->way).duels == 0 && credit_ < static_cast<double>(leader_work)))
    return;

  Query trial = query;
  trial.work = leader_work + leader_work / 4;
  trial.watch = nullptr;
  const Outcome outcome = ways_.run(challenger->way, trial, found_);
  const auto work = static_cast<double>(outcome.work);
  standing_.work += outcome.work;
  credit_ -= work;
  const double needed = is_proven(outcome.status) ? work : 2 * static_cast<double>(trial.work);
  record_of(challenger->way).trial_work += needed / traits_of(challenger->way).share;
  note_duel(challenger->way, needed, static_cast<double>(leader_work));
}

void Race::note_duel(Way challenger, double own_work, double leader_work) {
  Record& record = record_of(challenger);
  record.own_work += own_work;
  record.leader_work += leader_work;
  const bool ahead = record.own_work < kDecisiveRatio * record.leader_work;
  if (ahead && ++record.duels < kDecisiveDuels) return;
  record = {record.wins, record.trial_work};
  if (!ahead) return;
  lessons_.leader = challenger;
  usual_work_ = own_work;
  for (Record& other : records_) other = {};
}

}  // namespace amortix::detail
