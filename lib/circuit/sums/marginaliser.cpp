#include "circuit/sums/marginaliser.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>
#include <numeric>
#include <type_traits>

#include "base/parameters.h"
#include "circuit/estimates/part_estimates.h"

namespace amortix::detail::sum {
namespace {

// An arc costs about this much in a pass with `Best`, and so does a variable in solving a problem.
constexpr std::int64_t kWorkOfBest = 10, kWorkOfSolve = 2000;

/// Scales each group's weights to a sum of 1, and returns the logarithm of what that takes from the total.
/// The last group of a chain with tables is the table that its steps share. It is only scaled to a top of 1.
template <class Weight>
long double write_softmax(const Part& part, Objective scores, std::vector<Weight>& all) {
  const Layout& layout = part.structure.layout;
  const int groups = layout.groups() - std::min(part.tables, 1);
  all.resize(scores.size());
  long double scale = 0;
  for (int g = 0; g < layout.groups(); ++g) {
    const Objective own = layout.of(scores, g);
    double top = kForbidden;
    for (const double score : own) top = std::max(top, score);
    if (top == kForbidden) return kForbidden;
    std::ranges::transform(own, &all[layout.variable(g, 0)], [top](Weight score) { return score - top; });
    scale += static_cast<long double>(top) * (g < groups ? 1 : part.tables);
  }
  if constexpr (std::is_same_v<Weight, double>) {
    exponentiate(all);
  } else {
    for (Weight& weight : all) weight = std::exp(weight);
  }
  Weight product = 1;
  for (int g = 0; g < groups; ++g) {
    const std::span<Weight> weights = layout.of(all, g);
    const Weight sum = std::reduce(weights.begin(), weights.end()), factor = 1 / sum;
    for (Weight& weight : weights) weight *= factor;
    product *= sum;
    if ((groups - 1 - g) % kGroupsPerLogarithm == 0) scale += std::log(std::exchange(product, 1));
  }
  all.push_back(1);
  return scale;
}

bool is_vast(double score) { return std::abs(score) > kVastScore && score != kForbidden; }

template <class Weight>
void write_raw_weights(Objective scores, Pass<Weight>& pass) {
  pass.weights.assign(scores.size() + 1, Weight{1});
  std::ranges::transform(scores, pass.weights.begin(), Weight::of_score);
}

}  // namespace

/// Sums one part with the quickest type of weight that is exact for it.
class Marginaliser::PartSum {
 public:
  PartSum(Marginaliser& marginaliser, const Instance& instance, const Part& part, const Request& request,
          std::optional<Random>& random, const Deadline& deadline)
      : marginaliser_{marginaliser},
        instance_{instance},
        part_{part},
        layout_{part.structure.layout},
        scores_{marginaliser.scores_},
        request_{request},
        random_{random},
        deadline_{deadline} {}

  std::optional<double> operator()(std::monostate /*none*/) const { return std::nullopt; }
  std::optional<double> operator()(const Trees& trees) { return widely(trees); }

  template <class Form>
  std::optional<double> operator()(const Form* method) {
    if (const auto total = quickly<double>(*method)) return total;
    marginaliser_.release_large_passes();
    if (const auto total = quickly<long double>(*method)) return total;
    marginaliser_.release_large_passes();
    return widely(*method);
  }

 private:
  /// A lift (see weight.h) could magnify what underflows, so a pass that lifts must not underflow at all.
  template <class Weight, class Form>
  std::optional<double> quickly(const Form& method) {
    if (!fits<Weight>(method)) return std::nullopt;
    auto& pass = std::get<Pass<Weight>>(marginaliser_.passes_);
    if (std::fetestexcept(FE_UNDERFLOW | FE_OVERFLOW) != 0) std::feclearexcept(FE_UNDERFLOW | FE_OVERFLOW);
    const long double scale = write_softmax(part_, scores_, pass.weights);
    if (scale == kForbidden) return kForbidden;
    pass.lifts = 0;
    const Weight total = method.total(pass);
    if (total > 0 && (pass.lifts > 0 || wants_shares())) share(method, pass);
    const auto is_safe = [total](Weight gain) { return is_safe_total(total, gain); };
    if (!is_safe(1)) return std::nullopt;
    if (pass.lifts > 0 &&
        (std::fetestexcept(FE_UNDERFLOW | FE_OVERFLOW) != 0 || !std::ranges::all_of(pass.outside, is_safe)))
      return std::nullopt;
    meet_request(method, pass, total);
    return static_cast<double>(scale + std::log(total) -
                               pass.lifts * std::log(static_cast<long double>(kLift)));
  }

  /// Vast scores all count alike. That is exact if they are equal, or if they are masks that need not be
  /// taken.
  template <class Form>
  std::optional<double> widely(const Form& method) {
    if (!fits<Wide>(method)) return std::nullopt;
    auto& pass = std::get<Pass<Wide>>(marginaliser_.passes_);
    write_raw_weights(scores_, pass);
    const Wide total = method.total(pass);
    double result = total.score();
    if (result == kForbidden) return result;
    if (const auto vast = std::ranges::find_if(scores_, is_vast); vast != scores_.end()) {
      constexpr double kLargeScore = kVastScore / 0x1p30;
      const auto is_rival = [&](double score) {
        return std::abs(score) > kLargeScore && score != kForbidden && score != *vast;
      };
      const bool matters = std::abs(result) > kVastScore / 2 || std::ranges::max(scores_) > kLargeScore;
      if (matters && std::ranges::any_of(scores_, is_rival)) return std::nullopt;
      if (std::abs(result) > kVastScore / 2) result *= std::abs(*vast) / kVastScore;
    }
    if (wants_shares()) share(method, pass);
    meet_request(method, pass, total);
    return result;
  }

  template <class Weight, class Form>
  [[nodiscard]] bool fits(const Form& method) const {
    if constexpr (requires { method.numbers(); })
      return static_cast<double>(2 * sizeof(Weight) * method.numbers()) <= deadline_.most_bytes();
    return true;
  }

  [[nodiscard]] bool wants_shares() const {
    return !request_.marginals.empty() || !request_.probabilities.empty();
  }

  template <class Form, class Weight>
  static void share(const Form& method, Pass<Weight>& pass) {
    pass.shares.clear();
    pass.shares.resize(pass.weights.size());
    method.share(pass);
  }

  template <class Form, class Weight>
  void meet_request(const Form& method, Pass<Weight>& pass, Weight total) {
    std::vector<int> labels(random_ ? layout_.groups() : 0);
    for (std::vector<int>& sample : request_.samples) {
      if (deadline_.passed()) return;
      if (random_) method.draw(pass, *random_, labels);
      for (int g = 0; g < layout_.groups(); ++g) sample[part_.groups[g]] = labels[g];
    }
    if (!request_.marginals.empty()) {
      part_.each_stretch(instance_.layout, request_.marginals.size(), [&](int place, int first, int count) {
        for (int v = 0; v < count; ++v)
          request_.marginals[place + v] += static_cast<double>(pass.shares[first + v] / total);
      });
    }
    if constexpr (!std::is_same_v<Form, Trees> && !std::is_same_v<Form, Assignment>) {
      for (std::size_t event = 0; event < request_.probabilities.size() && !deadline_.passed(); ++event)
        request_.probabilities[event] *= static_cast<double>(
            total_without((*request_.events)[static_cast<int>(event)], method, pass, total) / total);
    }
  }

  template <class Form, class Weight>
  Weight total_without(std::span<const Place> banned, const Form& method, Pass<Weight>& pass, Weight total) {
    std::vector<int> groups;
    std::vector<std::pair<int, Weight>> kept;
    for (const auto [group, label] : banned) {
      const int own = part_.place_of(group);
      if (own < 0) continue;
      const int variable = layout_.variable(own, label);
      if (std::ranges::find(groups, own) == groups.end()) groups.push_back(own);
      kept.emplace_back(variable, std::exchange(pass.weights[variable], Weight{}));
    }
    if (!groups.empty()) total = method.total_after_change(groups, pass);
    for (const auto& [variable, weight] : kept) pass.weights[variable] = weight;
    return total;
  }

  Marginaliser& marginaliser_;
  const Instance& instance_;
  const Part& part_;
  const Layout& layout_;
  Objective scores_;
  const Request& request_;
  std::optional<Random>& random_;
  const Deadline& deadline_;
};

void Marginaliser::release_large_passes() {
  const auto release = [this](auto& pass) {
    if (pass.bytes() > memory_) pass = {};
  };
  std::apply([&](auto&... passes) { (release(passes), ...); }, passes_);
}

void Marginaliser::sum_lanes(const Instance& instance, std::span<const Objective> objectives,
                             const Deadline& deadline) {
  lanes_.clear();
  if (objectives.empty() || !wants_lanes() || !parts_.divide(instance, deadline)) return;
  lacks_lanes_ = parts_.are_infeasible() || !lanes_.sum(instance, objectives, parts_, memory_, deadline);
}

/// Where estimates are wanted, the exact sums get half of the time.
std::optional<Total> Marginaliser::sum(const Instance& instance, Objective scores, const Request& request,
                                       const Deadline& deadline) {
  if (request.lane >= 0 && lanes_.is_settled(request.lane) && request.probabilities.empty() &&
      request.samples.empty())
    return Total{lanes_.read(request.lane, request.marginals)};
  std::vector<const Part*> left;
  if (request.estimate == 0) return sum_exactly(instance, scores, request, deadline, left);

  const std::function<bool()> is_late = [&] { return deadline.passed(); };
  const Deadline half{deadline.seconds_left() / 2, &is_late, deadline.most_bytes()};
  const std::optional<Total> exact = sum_exactly(instance, scores, request, half, left);
  if (exact && (left.empty() || exact->score == kForbidden)) return exact;
  if (!exact || !can_estimate_apart(instance, left))
    return estimate_whole(instance, scores, request, deadline);
  std::optional<Total> total = estimate_parts(instance, scores, left, request, deadline);
  if (total) total->score += exact->score;
  return total;
}

/// Where estimates are wanted, it leaves out the parts that are out of reach, and appends them to `left`.
std::optional<Total> Marginaliser::sum_exactly(const Instance& instance, Objective scores,
                                               const Request& request, const Deadline& deadline,
                                               std::vector<const Part*>& left) {
  if (!parts_.divide(instance, deadline)) return std::nullopt;
  lacks_lanes_ &= parts_.have_recurred();
  if (parts_.are_infeasible()) return Total{kForbidden};
  std::ranges::fill(request.marginals, 0);
  std::ranges::fill(request.probabilities, 1);
  std::optional<Random> random;
  if (!request.samples.empty()) random.emplace(request.seed);
  long double total = 0;
  for (const Part& part : parts_.all()) {
    const Method method = parts_.method_for(part, most_work_for(instance), deadline);
    if (deadline.passed()) return std::nullopt;
    part.gather(instance, scores, scores_);
    const std::optional<double> own =
        std::visit(PartSum{*this, instance, part, request, random, deadline}, method);
    release_large_passes();
    if (deadline.passed() || (!own && request.estimate == 0)) return std::nullopt;
    if (own == kForbidden) return Total{kForbidden};
    if (!own) left.push_back(&part);
    total += own.value_or(0);
  }
  if (!std::isfinite(static_cast<double>(total))) return std::nullopt;
  return Total{static_cast<double>(total)};
}

bool Marginaliser::write_gaps(const Instance& instance, const Deadline& deadline, std::span<double> gaps,
                              const Fallback& fallback) {
  if (!parts_.divide(instance, deadline)) return false;
  auto& pass = std::get<Pass<Best>>(passes_);
  for (const Part& part : parts_.all()) {
    const Layout& layout = part.structure.layout;
    part.gather(instance, instance.scores, scores_, /*is_summed=*/false);
    const bool has_vast = std::ranges::any_of(scores_, is_vast);
    const auto write = [&]<class Form>(const Form& method) {
      if constexpr (std::is_pointer_v<Form>) {
        write_raw_weights(scores_, pass);
        const Best best = method->total(pass);
        pass.shares.assign(pass.weights.size(), Best{});
        method->share(pass);
        for (int g = 0; g < layout.groups() && part.groups[g] < instance.decisions; ++g) {
          const Best* share = &pass.shares[layout.variable(g, 0)];
          for (double& gap : instance.layout.of(gaps, part.groups[g]))
            gap = std::max(0.0, (best / *share++).score());
        }
      }
      return std::is_pointer_v<Form>;
    };
    const std::int64_t solving = layout.groups() * (kWorkOfSolve / kWorkOfBest + layout.variables());
    const std::int64_t most_work = std::min(solving, kMostWorkOfPart);
    if (has_vast || !std::visit(write, parts_.method_for(part, most_work, deadline, /*is_amortized=*/true)))
      fallback(part.groups, part.kind == Part::Kind::rows ? &part.structure : nullptr);
  }
  release_large_passes();
  return true;
}

}  // namespace amortix::detail::sum
