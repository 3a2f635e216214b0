// No rule tells which way solves a class best, so its ways race. They take turns under budgets of counted
// work that double, and share the best labelling and the best bound, until one of them has a proof.
//
// The first winner is the class's *leader*. It goes first on later problems, with enough work for most of
// them. Now and then another way solves the same problem after it, and one that is cheaper several times
// takes the lead. No clock is read, so runs repeat.
//
// Where GLPK is doubted, it only finds answers, and the proof has to be ours. If there is none long after
// GLPK has finished, the answer is `bounded`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "solver/ways.h"

namespace amortix::detail {

/// A way may ask the races of other classes, but never this one again.
class Race final : public Oracle {
 public:
  Race(std::shared_ptr<const Structure> structure, bool only_glpk);
  Race(const Race&) = delete;
  Race& operator=(const Race&) = delete;

  Outcome maximise(const Query& query, std::span<int> labels) override;

  [[nodiscard]] const Lessons& lessons() const { return lessons_; }

  [[nodiscard]] std::string_view name() const { return ways_.only_glpk() ? "glpk" : "race"; }

  /// Frees the ways' tables, which are made again when they are needed. The lessons stay.
  void release() { ways_.release(); }

  /// Takes a saved leader and saved cuts, where it has none of its own.
  void adopt(const Lessons& saved);

  [[nodiscard]] std::size_t bytes() const override { return ways_.bytes() + lessons_.cuts.bytes(); }

 private:
  /// One way's part in the present problem.
  struct Runner {
    Way way;
    bool running;
    bool begun = false;
    std::int64_t work = 0;
  };

  /// One way's part in all problems.
  struct Record {
    std::int64_t wins = 0;
    double trial_work = 0;

    // These compare it with the leader, on the problems that both have had since it last fell behind.
    int duels = 0;
    double own_work = 0;
    double leader_work = 0;
  };

  [[nodiscard]] Record& record_of(Way way) { return records_.at(static_cast<std::size_t>(way)); }
  [[nodiscard]] double share_of(Way way);

  void line_up(const Query& query);
  const Runner* run(const Query& query, std::span<int> labels);
  bool call_provers();
  void note_doubt(const Outcome& outcome);
  void take_turn(Runner& runner, std::int64_t work, const Query& query, std::span<int> labels);
  void learn(const Runner& winner, const Query& query);
  void hold_trial(const Query& query, std::int64_t leader_work);
  void note_duel(Way challenger, double own_work, double leader_work);

  std::shared_ptr<const Structure> structure_;
  Lessons lessons_;
  Ways ways_;
  std::array<Record, kWays.size()> records_{};
  double usual_work_ = 0;  // This is a running mean of what the leader has needed.
  double credit_ = 0;      // Trials may spend this much.

  // These are for the present problem.
  std::vector<Runner> runners_;
  Outcome standing_{};
  std::int64_t patience_ = kEndless;  // Without a time limit, the race ends after this much work.
  std::vector<double> losses_;
  double loss_ = kInfinity;
  std::vector<int> found_;
};

}  // namespace amortix::detail
