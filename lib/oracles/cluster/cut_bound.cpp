#include "oracles/cluster/cut_bound.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace amortix::detail::cluster {
namespace {

// Longer sweeps gain less than new inequalities would in that time.
constexpr int kCentresPerSweep = 4;
constexpr int kPassesPerCentre = 2;

/// This is ρ, which no mask affects.
double median_size(const Graph& graph) {
  std::vector<double> sizes;
  for (const Edge& edge : graph.edges) {
    if (edge.weight != 0 && edge.weight != kForbidden) sizes.push_back(std::abs(edge.weight));
  }
  if (sizes.empty()) return 1;
  const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

double within_box(double x) { return std::min(1.0, std::max(0.0, x)); }

}  // namespace

void CutBound::start(const Graph& graph, const Clusters& clusters) {
  parted.resize(graph.edges.size());
  std::ranges::transform(graph.edges, parted.begin(),
                         [&](const Edge& edge) { return clusters[edge.a] == clusters[edge.b] ? 0 : 1; });
}

bool CutBound::add(std::vector<CutTerm>& terms, int limit, double multiplier) {
  std::ranges::sort(terms, {}, &CutTerm::edge);
  std::size_t count = 0;
  for (const CutTerm term : terms) {
    if (count == 0 || terms[count - 1].edge != term.edge) {
      terms[count++] = term;
    } else if ((terms[count - 1].coefficient += term.coefficient) == 0) {
      --count;
    }
  }
  terms.resize(count);
  int most = 0;
  for (const CutTerm term : terms) most += std::max(0, term.coefficient);
  if (most <= limit || terms.empty()) return false;

  rows_.push(limit);
  for (const auto [edge, coefficient] : terms) {
    rows_.push(edge);
    rows_.push(coefficient);
  }
  const auto [row, is_new] = rows_.close();
  if (is_new) multipliers_.push_back(0);
  terms_ += is_new ? count : 0;
  multipliers_[row] += multiplier;
  return is_new;
}

void CutBound::sweep(const Graph& graph, Effort& effort) {
  const double rho = median_size(graph);
  static_cast<void>(evaluate(graph));
  // The best x for the present multipliers is this point, moved into the box from 0 to 1.
  std::vector<double> free(parted.size());
  for (std::size_t e = 0; e < free.size(); ++e)
    free[e] = parted[e] - (graph.edges[e].weight + shifts[e]) / rho;

  for (int pass = 1; pass <= kCentresPerSweep * kPassesPerCentre; ++pass) {
    for (int r = 0; r < rows_.size(); ++r) {
      const std::span<const int> row = rows_[r];
      double excess = -row[0];
      int norm = 0;
      for (std::size_t i = 1; i < row.size(); i += 2) {
        excess += row[i + 1] * within_box(free[row[i]]);
        norm += row[i + 1] * row[i + 1];
      }
      const double step = std::max(-multipliers_[r], rho * excess / norm);
      if (step == 0) continue;
      multipliers_[r] += step;
      for (std::size_t i = 1; i < row.size(); i += 2) free[row[i]] -= row[i + 1] * (step / rho);
    }
    if (pass % kPassesPerCentre != 0) continue;
    for (std::size_t e = 0; e < free.size(); ++e) {
      const double x = within_box(free[e]);
      free[e] += x - std::exchange(parted[e], x);
    }
  }
  drop_idle_rows();
  effort.add(kCentresPerSweep * (4 * kPassesPerCentre * terms_ + 4 * free.size()));
}

void CutBound::drop_idle_rows() {
  if (4 * std::ranges::count(multipliers_, 0) <= rows_.size()) return;
  const Interner<int> old = std::exchange(rows_, {});
  terms_ = 0;
  for (int r = 0; r < old.size(); ++r) {
    if (multipliers_[r] == 0) continue;
    rows_.add(old[r]);
    terms_ += old[r].size() / 2;
  }
  std::erase(multipliers_, 0);
}

double CutBound::evaluate(const Graph& graph) {
  shifts.assign(graph.edges.size(), 0);
  double bound = 0, magnitude = 0;
  for (int r = 0; r < rows_.size(); ++r) {
    const std::span<const int> row = rows_[r];
    int reach = std::abs(row[0]);
    for (std::size_t i = 1; i < row.size(); i += 2) {
      shifts[row[i]] += multipliers_[r] * row[i + 1];
      reach += std::abs(row[i + 1]);
    }
    bound -= multipliers_[r] * row[0];
    magnitude += multipliers_[r] * reach;
  }
  for (std::size_t e = 0; e < shifts.size(); ++e) {
    const double weight = graph.edges[e].weight;
    bound += std::min(std::max(0.0, -weight), std::max(0.0, weight) + shifts[e]);
  }
  // The errors of a long sum cancel each other, so that they grow with the root of its length.
  const double length = 4 + std::sqrt(static_cast<double>(terms_ + shifts.size()));
  const double safe = bound - length * std::numeric_limits<double>::epsilon() * (magnitude + std::abs(bound));
  return std::isfinite(safe) ? safe : -kInfinity;
}

void CutBound::hand_on(std::span<const Home> homes, std::span<CutBound> others, Effort& effort) const {
  for (std::size_t e = 0; e < parted.size(); ++e) {
    if (homes[e].graph >= 0) others[homes[e].graph].parted[homes[e].edge] = parted[e];
  }
  std::vector<CutTerm> terms;
  for (int r = 0; r < rows_.size(); ++r) {
    const std::span<const int> row = rows_[r];
    int limit = row[0], graph = -1;
    bool in_one_graph = true;
    terms.clear();
    for (std::size_t i = 1; i < row.size(); i += 2) {
      const Home home = homes[row[i]];
      if (home.graph == Home::kParted) limit -= row[i + 1];
      if (home.graph < 0) continue;
      in_one_graph &= graph < 0 || graph == home.graph;
      graph = home.graph;
      terms.push_back({home.edge, row[i + 1]});
    }
    if (graph >= 0 && in_one_graph) others[graph].add(terms, limit, multipliers_[r]);
  }
  effort.add(30 * terms_);
}

}  // namespace amortix::detail::cluster
