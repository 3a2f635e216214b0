// Dual coordinate descent. With a multiplier α ≥ 0 for each example i and labelling y, and A_i their
// sum over one example, the weights are w = Σ α Ψ, and the dual of the SVM in amortix/train.h is
//
//     Σ α Δ − ½ ‖w‖² − Σ_i A_i² / 4C.
//
// Only the labellings in an example's working set have a multiplier. A pass first sweeps those, and then
// extends each set by inference. It gives the primal, and so a true gap, if it holds w still meanwhile.
// The examples of such a pass do not depend on each other, so the threads share them.
#include <Eigen/Core>
#include <algorithm>
#include <mutex>

#include "learn/learner.h"

namespace amortix::detail {
namespace {

// A sweep costs far less than inference, and lets the next labellings be better ones.
constexpr int kSweeps = 2;
constexpr int kRounds = 5;  // Each sweep makes this many rounds over one example.

// A labelling leaves its working set after this many passes without a multiplier.
constexpr int kMostIdlePasses = 20;

// Weights that are far off make the problems very hard, so until the gap is this narrow, w moves after every
// example, and inference may leave its answers unproven. For the same reason the first pass begins with the
// small examples.
constexpr double kWideGap = 0.05;

class Svm final : public Learner {
 public:
  Svm(const ExampleSet& set, const TrainOptions& options)
      : examples_{set.examples},
        c_{options.c},
        gap_{options.gap},
        weights_{set.weights.values},
        scratch_(weights_.size()),
        sets_(examples_.size()),
        order_{examples_.size(), options.seed} {
    std::ranges::stable_sort(order_.indices, {}, [this](std::size_t i) { return examples_[i].gold.size(); });
  }

  bool run(Inference& inference, int passes_left, Pass& pass) override {
    for (int sweep = 0; pass.number > 1 && sweep < kSweeps; ++sweep) {
      for (const std::size_t i : order_.shuffled()) descend(examples_[i], sets_[i]);
    }
    const bool still = narrow_ || (passes_left == 0 && pass.number > 1);
    std::ranges::for_each(sets_, drop_idle);
    const auto ask = [&](std::size_t i, std::vector<double>& scores) {
      return query_for(i, scores, inference.epsilon, !still);
    };
    const auto take = [&](std::size_t i, const Query& query, const Inference::Answer& answer) {
      extend(i, query.scores, answer, still && inference.epsilon == 0);
    };
    if (still) {
      inference.answer_each(order_.indices, 1, ask, take);
    } else {
      for (std::vector<double> scores; const std::size_t i : order_.indices) {
        const Query query = ask(i, scores);
        take(i, query, inference.answer(i, query, 1));
        descend(examples_[i], sets_[i]);
      }
    }
    pass.primal = pass.dual = 0;
    for (const std::size_t i : order_.indices) {
      const WorkingSet& set = sets_[i];
      pass.primal += c_ * set.slack * set.slack;
      pass.mistakes += set.slack > 0 ? 1 : 0;
      for (const Member& member : set.members) pass.dual += member.alpha * member.psi.loss;
      pass.dual -= set.total * set.total / (4 * c_);
    }
    const double regulariser =
        Eigen::Map<Eigen::VectorXd>{weights_.data(), std::ssize(weights_)}.squaredNorm() / 2;
    pass.primal += regulariser;
    pass.dual -= regulariser;
    pass.gap = pass.primal > 0 ? 1 - pass.dual / pass.primal : 0;
    pass.estimated |= !still;
    narrow_ |= pass.gap <= std::max(kWideGap, gap_);
    return pass.gap <= gap_;
  }

  [[nodiscard]] std::vector<double> weights() const override { return weights_; }

 private:
  struct Member {
    std::vector<int> labels;
    Difference psi;
    double alpha = 0;
    int idle = 0;
  };
  struct WorkingSet {
    std::vector<Member> members;
    Eigen::MatrixXd curvature;  // Ψ_a·Ψ_b + 1/2C
    double total = 0;           // A
    double slack = 0;           // ξ, or its upper bound where a limit left it open
    double most_violation = 0;  // This is the largest among its members when it was last asked about.
    bool growing = true;        // If so, an old answer is unlikely to be the best, and inference is exact.
  };

  /// Exact steps along one example's multipliers. The curvature keeps their slopes up to date, so that w is
  /// read once and written once.
  void descend(const Example& example, WorkingSet& set) {
    if (set.members.empty()) return;
    example.score(weights_, scores_);
    slopes_.resize(set.members.size());
    auto slopes = Eigen::VectorXd::Map(slopes_.data(), std::ssize(slopes_));
    for (int a = 0; a < slopes.size(); ++a)
      slopes[a] = violation(set.members[a], scores_) - set.total / (2 * c_);
    amounts_.assign(example.variables, 0);
    for (int round = 0; round < kRounds; ++round) {
      for (int a = static_cast<int>(slopes.size()); a-- > 0;) {
        Member& member = set.members[a];
        const double step = std::max(slopes[a] / set.curvature(a, a), -member.alpha);
        if (step == 0) continue;
        member.alpha += step;
        set.total += step;
        slopes -= step * set.curvature.col(a);
        member.psi.add(step, amounts_);
      }
    }
    example.add(amounts_, weights_);
  }

  /// The query for an example's most violated labelling, with that of its working set as the incumbent.
  Query query_for(std::size_t i, std::vector<double>& scores, double epsilon, bool accept_unproven) {
    WorkingSet& set = sets_[i];
    examples_[i].score(weights_, scores);
    Query query{.scores = scores, .epsilon = set.growing ? 0 : epsilon, .accept_unproven = accept_unproven};
    set.most_violation = -kInfinity;
    for (const Member& member : set.members) {
      const double value = violation(member, scores);
      if (value > set.most_violation) query.incumbent = member.labels;
      set.most_violation = std::max(set.most_violation, value);
    }
    return query;
  }

  /// Adds the answer to that query to the working set, and sets its slack.
  void extend(std::size_t i, Objective scores, const Inference::Answer& answer, bool exact) {
    const Example& example = examples_[i];
    WorkingSet& set = sets_[i];
    const auto& [instance, labels, gap] = answer;
    set.slack = exact ? gap : 0;
    if (labels.empty()) return;
    Member member{{labels.begin(), labels.end()}, {instance, example.gold, labels}};
    const double value = violation(member, scores);
    set.growing = value > set.most_violation && value > set.total / (2 * c_);
    if (set.growing) admit(example, std::move(member), set);
    set.slack = std::max(0.0, std::max(set.most_violation, value) + set.slack);
  }

  /// Δ − w·Ψ, where `scores` is Φ w.
  [[nodiscard]] static double violation(const Member& member, Objective scores) {
    return member.psi.loss - member.psi.dot(scores);
  }

  void admit(const Example& example, Member member, WorkingSet& set) {
    const std::scoped_lock lock{admitting_};
    amounts_.assign(example.variables, 0);
    member.psi.add(1, amounts_);
    example.add(amounts_, scratch_);
    example.score(scratch_, amounts_);
    example.clear(scratch_);
    const Eigen::Index last = std::ssize(set.members);
    set.members.push_back(std::move(member));
    set.curvature.conservativeResize(last + 1, last + 1);
    for (int a = 0; a <= last; ++a)
      set.curvature(a, last) = set.curvature(last, a) = set.members[a].psi.dot(amounts_) + 1 / (2 * c_);
  }

  static void drop_idle(WorkingSet& set) {
    std::vector<int> kept;
    for (int a = 0; a < std::ssize(set.members); ++a) {
      Member& member = set.members[a];
      member.idle = member.alpha > 0 ? 0 : member.idle + 1;
      if (member.idle <= kMostIdlePasses) kept.push_back(a);
    }
    if (std::erase_if(set.members, [](const Member& member) { return member.idle > kMostIdlePasses; }) > 0)
      set.curvature = set.curvature(kept, kept).eval();
  }

  std::span<const Example> examples_;
  double c_;
  double gap_;
  bool narrow_ = false;
  std::vector<double> weights_;
  std::mutex admitting_;         // It guards `scratch_` and `amounts_` while threads share a pass.
  std::vector<double> scratch_;  // It is all 0 between uses.
  std::vector<double> scores_;
  std::vector<double> amounts_;
  std::vector<double> slopes_;
  std::vector<WorkingSet> sets_;
  Order order_;
};

}  // namespace

std::unique_ptr<Learner> make_svm(const ExampleSet& set, const TrainOptions& options) {
  return std::make_unique<Svm>(set, options);
}

}  // namespace amortix::detail
