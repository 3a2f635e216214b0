// GLPK resolves about 1e-10 of the largest objective coefficient, and calls the result optimal
// whatever the scale. So it is given losses, which hold no constant, scaled into [512, 1024). Once an
// answer is known, a label that alone loses more cannot be optimal and is fixed at 0. If that makes
// the scale much finer, as with finite masks, the problem is solved again.
//
// A class with a class key has rows that were never listed. GLPK starts from those in the problem's pool, and
// is asked again whenever its answer violates a new one.
//
// GLPK aborts on an empty matrix and on a repeated index, and its tolerances can pass an infeasible
// solution. `Rows` rules out repeats, and every solution is checked against the rows. Any other abort, such
// as a failed assertion or a lack of memory, leaves GLPK by `longjmp`, as its manual asks, and the outcome is
// `unknown`. GLPK cannot give a hook back, so ours go only into an environment that we have made ourselves.
#include "backend/glpk.h"

#include <glpk.h>
#include <pthread.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <csetjmp>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <utility>
#include <vector>

#include "backend/column_map.h"
#include "backend/row_conditioning.h"
#include "model/argmax.h"
#include "model/row_pool.h"

namespace amortix::detail {
namespace {

constexpr int kScaleExponent = 10;
constexpr double kIntegrality = 1e-9;  // The default of 1e-5 lets big-M rows leak.
constexpr double kPruning = 1e-12;     // The default of 1e-7 loses near ties.
// GLPK keeps to `kTolerance` while no coefficient is more than this many times the loss.
constexpr double kCoarsestScale = 16;
// A solve gives up after it has cut off this many infeasible "solutions".
constexpr int kMostRejections = 50;
constexpr std::int64_t kMostWorkInDoubt = 50'000'000;
// The simplex runs in slices, since it has no callback through which to stop it.
constexpr std::int64_t kWorkPerSlice = 40'000'000;
constexpr std::int64_t kFewestPivotsPerSlice = 10;
constexpr std::int64_t kMostPivotsPerSlice = 1000;
// In a larger program, GLPK's usual choice of a branch can take seconds, with no callback between.
constexpr std::int64_t kMostEntriesOfSmallProgram = 100'000;
constexpr int kRowsBetweenLooks = 1024;

// Work, fitted to timings of small and mid-sized programs.
constexpr std::int64_t kWorkPerCall = 2000;
constexpr std::int64_t kWorkPerEntry = 20;
constexpr std::int64_t kWorkPerPivotEntry = 4;
constexpr std::int64_t kWorkPerNode = 50'000;
constexpr std::int64_t kWorkPerNodeEntry = 150;

// These limits keep a thread's programs to a few tens of MiB.
constexpr std::size_t kMostKeptPrograms = 256;
constexpr std::int64_t kMostKeptEntries = 200'000;

struct Failure {};
struct TimeIsUp {};

// Whether this thread is in a call of ours, and whether its problems are past use, even for deleting them.
thread_local bool calling = false;
thread_local bool lost = false;
thread_local std::jmp_buf* trap = nullptr;

int blocks_in_use() {
  int blocks = 0;
  glp_mem_usage(&blocks, nullptr, nullptr, nullptr);
  return blocks;
}

void on_error(void* /*info*/) {
  if (trap != nullptr) std::longjmp(*trap, 1);
}

/// Calls a function of GLPK's that allocates or computes, and so can fail. Then this throws `Failure`. The
/// jump passes only GLPK's own frames and `on_branching`, none of which has a destructor to run.
template <class Function, class... Arguments>
auto trapped(Function* function, Arguments... arguments) {
  struct Armed {
    ~Armed() { trap = outer; }
    std::jmp_buf* const outer = trap;
  } const armed;
  std::jmp_buf landing;
  if (setjmp(landing) != 0) {
    lost = true;
    throw Failure{};
  }
  trap = &landing;
  return function(arguments...);
}

/// Errors ignore `glp_term_out`, so a hook swallows their text.
void install_hooks() {
  glp_term_hook([](void*, const char*) { return calling ? 1 : 0; }, nullptr);
  glp_error_hook(on_error, nullptr);
}

/// While it lives, our hooks act, GLPK reports no progress, and the memory that it takes counts as ours.
class GlpkCall {
 public:
  explicit GlpkCall(int& own_blocks) : own_blocks_{own_blocks} {
    own_blocks_ -= blocks_in_use();
    calling = true;
  }
  GlpkCall(const GlpkCall&) = delete;
  GlpkCall& operator=(const GlpkCall&) = delete;
  ~GlpkCall() {
    own_blocks_ += blocks_in_use();
    calling = false;
    glp_term_out(before_);
  }

 private:
  int& own_blocks_;
  int before_ = glp_term_out(GLP_OFF);
};

struct Delete {
  void operator()(glp_prob* problem) const {
    if (!lost) glp_delete_prob(problem);
  }
};

int milliseconds_left(const Deadline& deadline) {
  return static_cast<int>(std::clamp(std::ceil(deadline.seconds_left() * 1000), 1.0, double{INT_MAX}));
}

/// On doubtful rows, the simplex of a node can cycle for ever, and only a clock gets GLPK out of that. This
/// is far longer than the work should take.
int milliseconds_for(std::int64_t work) {
  constexpr std::int64_t kWorkPerMillisecond = 100'000, kFewestMilliseconds = 100;
  return static_cast<int>(std::min<std::int64_t>(kFewestMilliseconds + work / kWorkPerMillisecond, INT_MAX));
}

/// The result of one solve. `bound` is a lower bound on the loss.
struct Attempt {
  Status status;
  double bound = 0;
};

/// One class as a `glp_prob` that minimises the loss. GLPK counts its rows and columns from 1.
class Program {
 public:
  /// Throws `TimeIsUp` if the deadline passes first.
  Program(std::shared_ptr<const Structure> structure, const Deadline& deadline)
      : structure_{std::move(structure)}, map_{structure_->layout} {
    const int columns = map_.columns();
    trapped(glp_add_cols, lp(), columns);
    for (int j = 1; j <= columns; ++j) glp_set_col_kind(lp(), j, GLP_BV);

    const Rows of_groups = map_.group_rows();
    for (int r = 0; r < of_groups.size(); ++r) add_row(of_groups[r]);
    group_rows_ = glp_get_num_rows(lp());
    for (int r = 0; r < structure_->rows.size(); ++r) {
      if ((r + 1) % kRowsBetweenLooks == 0 && deadline.passed()) throw TimeIsUp{};
      add_row(structure_->rows[r]);
    }
    own_rows_ = glp_get_num_rows(lp());
    entries_ = own_rows_ + columns + glp_get_num_nz(lp());
    has_own_doubt_ = is_doubted_;
  }

  /// Adds those of `rows` that it lacks, as they are, so that their multipliers are the caller's.
  void take_unconditioned(const Rows& rows) {
    for (; own_rows_ < group_rows_ + rows.size(); ++own_rows_) add_row(rows[own_rows_ - group_rows_], false);
    entries_ = own_rows_ + glp_get_num_cols(lp()) + glp_get_num_nz(lp());
  }

  /// One slice of the dual simplex for the loaded objective; see `SparseSimplex::minimise`.
  Outcome pivot(std::int64_t wanted_work, std::span<double> multipliers, std::span<double> shares) {
    glp_smcp settings;
    glp_init_smcp(&settings);
    settings.msg_lev = GLP_MSG_OFF;
    settings.meth = GLP_DUALP;
    settings.r_test = GLP_RT_FLIP;
    settings.it_lim = pivots_for(std::max(wanted_work, kWorkPerSlice));
    int code = trapped(glp_simplex, lp(), &settings);
    if (code != 0 && code != GLP_EITLIM) {
      glp_std_basis(lp());
      code = trapped(glp_simplex, lp(), &settings);
    }
    Outcome outcome{.status = Status::unknown, .by = By::glpk, .paused = code == GLP_EITLIM};
    outcome.work = work() + kWorkPerNodeEntry * entries_;
    if (code != 0 && !outcome.paused) return outcome;
    if (!outcome.paused)
      outcome.status = glp_get_status(lp()) == GLP_OPT ? Status::optimal : Status::infeasible;
    if (outcome.status == Status::infeasible) {
      read_ray(multipliers);
    } else {
      read_solution(multipliers, shares);
    }
    return outcome;
  }

  /// Sets the objective, without the labels that lose more than `ceiling`, a finite number.
  /// Returns the largest loss that is left.
  double load(std::span<const double> losses, double ceiling) {
    double largest = 0;
    for (const double loss : losses) largest = std::max(largest, loss <= ceiling ? loss : 0);
    std::frexp(largest, &exponent_);
    exponent_ -= kScaleExponent;
    const auto cost = [&](double loss) { return loss <= ceiling ? std::ldexp(loss, -exponent_) : 0; };

    double constant = 0;
    map_.each_column(losses, [&](int column, double at_zero, double at_one) {
      constant += cost(at_zero);
      set_column(column + 1, cost(at_one) - cost(at_zero), at_zero <= ceiling, at_one <= ceiling);
    });
    glp_set_obj_coef(lp(), 0, constant);
    return largest;
  }

  /// Solves for the loaded objective. Labels that come with a feasible status keep every row.
  Attempt solve(Labels incumbent, const Query& query, std::span<int> labels) {
    drop_added_rows();  // There are some if an exception has ended the last solve.
    pool_ = structure_->class_key.empty() ? nullptr : query.pool;
    pooled_rows_ = 0;
    add_pooled_rows();
    if (!query.excluded.empty()) cut_off(query.excluded);
    Attempt attempt{Status::unknown};
    for (int rejected = 0; rejected <= kMostRejections;) {
      attempt = solve_unchecked(incumbent, query, attempt.bound, labels);
      if (!has_labels(attempt.status)) break;
      if (structure_->allows(labels) && (pool_ == nullptr || pool_->separate(labels))) break;
      attempt.status = Status::unknown;
      if (query.deadline->passed()) break;  // The search for violated rows may have been cut short.
      if (add_pooled_rows()) continue;
      cut_off(labels);
      ++rejected;
    }
    drop_added_rows();
    return attempt;
  }

  [[nodiscard]] std::int64_t entries() const { return entries_; }

  /// Whether it has held a doubtful row since `reset_work`.
  [[nodiscard]] bool is_doubted() const { return is_doubted_; }

  void reset_work() {
    glp_set_it_cnt(lp(), 0);
    nodes_ = 0;
    is_doubted_ = has_own_doubt_;
  }

  [[nodiscard]] std::int64_t work() const {
    return kWorkPerCall + entries_ * (kWorkPerEntry + glp_get_it_cnt(lp()) * kWorkPerPivotEntry) +
           nodes_ * (kWorkPerNode + entries_ * kWorkPerNodeEntry);
  }

  [[nodiscard]] bool must_pause(const Query& query) const {
    return work() > most_work(query) || query.deadline->passed();
  }

  /// A doubted search has to let others work, since it cannot end the problem.
  [[nodiscard]] std::int64_t most_work(const Query& query) const {
    return is_doubted_ && query.work == kEndless ? kMostWorkInDoubt : query.work;
  }

 private:
  /// What the branch-and-bound callback reads and writes.
  struct Progress {
    // It has a value for each column, from 1, and is emptied once GLPK has it.
    std::vector<double> incumbent;
    double bound;
    Program& program;
    const Query& query;
    std::exception_ptr thrown = nullptr;

    /// The user's `stop` may throw, and no exception may pass through GLPK.
    bool must_end() noexcept {
      try {
        const bool found = glp_mip_status(program.lp()) == GLP_FEAS;
        query.show(program.is_doubted_ ? 0 : -std::ldexp(bound, program.exponent_),
                   found ? -std::ldexp(glp_mip_obj_val(program.lp()), program.exponent_) : -kInfinity);
        return thrown || program.must_pause(query);
      } catch (...) {
        thrown = std::current_exception();
        return true;
      }
    }
  };

  [[nodiscard]] glp_prob* lp() const { return lp_.get(); }

  void set_column(int column, double cost, bool may_be_zero, bool may_be_one) {
    glp_set_obj_coef(lp(), column, cost);
    glp_set_col_bnds(lp(), column, may_be_zero && may_be_one ? GLP_DB : GLP_FX, may_be_zero ? 0 : 1,
                     may_be_one ? 1 : 0);
  }

  void add_row(const Row& row, bool conditions = true) {
    if (conditions) is_doubted_ |= !map_.translate_conditioned(row, row_);
    if (!conditions) map_.translate(row, row_);
    auto& [columns, values, lower, upper] = row_;
    for (int& column : columns) ++column;
    columns.insert(columns.begin(), 0);
    values.insert(values.begin(), 0);
    int type = lower == upper ? GLP_FX : GLP_DB;
    if (lower == -kInfinity) type = upper == kInfinity ? GLP_FR : GLP_UP;
    if (lower != -kInfinity && upper == kInfinity) type = GLP_LO;
    const int i = trapped(glp_add_rows, lp(), 1);
    trapped(glp_set_mat_row, lp(), i, static_cast<int>(columns.size()) - 1, columns.data(), values.data());
    glp_set_row_bnds(lp(), i, type, lower, upper);
  }

  /// Adds the pool's new rows, until `drop_added_rows`. Returns whether there were any.
  bool add_pooled_rows() {
    if (pool_ == nullptr || pooled_rows_ == pool_->size()) return false;
    while (pooled_rows_ < pool_->size()) add_row((*pool_)[pooled_rows_++]);
    return true;
  }

  /// Adds a row that only `labels` breaks, until `drop_added_rows`.
  void cut_off(Labels labels) {
    std::vector<Term> terms;
    terms.reserve(labels.size());
    for (int g = 0; g < std::ssize(labels); ++g) terms.push_back({g, labels[g], 1});
    add_row({terms, -kInfinity, static_cast<double>(labels.size()) - 1});
  }

  void drop_added_rows() {
    std::vector<int> cuts{0};
    for (int i = glp_get_num_rows(lp()); i > own_rows_; --i) cuts.push_back(i);
    if (cuts.size() > 1) trapped(glp_del_rows, lp(), static_cast<int>(cuts.size()) - 1, cuts.data());
  }

  /// `known_bound` is that of an earlier solve with fewer rows.
  Attempt solve_unchecked(Labels incumbent, const Query& query, double known_bound, std::span<int> labels) {
    // The rows that the rounded relaxation violates cost far less to find than those of an integer optimum.
    for (;;) {
      if (!solve_relaxation(query)) return {Status::unknown, known_bound};
      if (glp_get_status(lp()) == GLP_NOFEAS) return {Status::infeasible};
      if (read_labels(glp_get_col_prim, labels)) return {Status::optimal, known_bound};
      if (pool_ == nullptr || pool_->separate(labels) || !add_pooled_rows()) break;
    }

    Progress progress{columns_of(incumbent), glp_get_obj_val(lp()), *this, query};
    ++nodes_;
    glp_iocp settings;
    glp_init_iocp(&settings);
    settings.msg_lev = GLP_MSG_OFF;
    settings.tol_int = kIntegrality;
    settings.tol_obj = kPruning;
    settings.tm_lim = milliseconds_left(*query.deadline);
    if (is_doubted_) settings.tm_lim = std::min(settings.tm_lim, milliseconds_for(most_work(query)));
    // Pseudocost branching is no option, since it fails an assertion with `tol_int` this tight.
    settings.br_tech = entries_ <= kMostEntriesOfSmallProgram ? GLP_BR_DTH : GLP_BR_MFV;
    settings.cb_func = on_branching;
    settings.cb_info = &progress;
    const bool finished = trapped(glp_intopt, lp(), &settings) == 0;
    if (progress.thrown) std::rethrow_exception(progress.thrown);

    const int status = glp_mip_status(lp());
    if (finished && status == GLP_NOFEAS) return {Status::infeasible};
    const double bound = std::max(known_bound, std::ldexp(progress.bound, exponent_));
    if (status != GLP_OPT && status != GLP_FEAS) return {Status::unknown, bound};
    read_labels(glp_mip_col_val, labels);
    return {finished ? Status::optimal : Status::bounded, bound};
  }

  [[nodiscard]] int pivots_for(std::int64_t work) const {
    return static_cast<int>(
        std::clamp(work / (kWorkPerPivotEntry * entries_), kFewestPivotsPerSlice, kMostPivotsPerSlice));
  }

  /// Runs the primal simplex from the last basis or, if that finds no optimum, the dual simplex from scratch.
  bool solve_relaxation(const Query& query) {
    glp_smcp settings;
    glp_init_smcp(&settings);
    settings.msg_lev = GLP_MSG_OFF;
    settings.it_lim = pivots_for(std::min(kWorkPerSlice, query.work));
    for (const int method : {GLP_PRIMAL, GLP_DUALP}) {
      settings.meth = method;
      int code = GLP_EITLIM;
      for (std::int64_t left = 10'000 + 100 * entries_; code == GLP_EITLIM && left > 0;
           left -= settings.it_lim) {
        if (must_pause(query)) return false;
        settings.tm_lim = milliseconds_left(*query.deadline);
        code = trapped(glp_simplex, lp(), &settings);
      }
      const int status = glp_get_status(lp());
      // An ill-conditioned basis can make a feasible program look infeasible, and would do so for every later
      // objective.
      if (code == 0 && (status == GLP_OPT || (status == GLP_NOFEAS && method == GLP_DUALP))) return true;
      glp_std_basis(lp());
    }
    return false;
  }

  static void on_branching(glp_tree* tree, void* info) {
    auto& progress = *static_cast<Progress*>(info);
    if (progress.must_end()) glp_ios_terminate(tree);
    if (glp_ios_reason(tree) == GLP_IHEUR && !progress.incumbent.empty()) {
      glp_ios_heur_sol(tree, progress.incumbent.data());
      progress.incumbent.clear();
    }
    if (glp_ios_reason(tree) == GLP_ISELECT) {
      ++progress.program.nodes_;
      progress.bound = std::max(progress.bound, glp_ios_node_bound(tree, glp_ios_best_node(tree)));
    }
  }

  [[nodiscard]] std::vector<double> column_values(double (*value_of)(glp_prob*, int)) const {
    std::vector<double> values(map_.columns());
    for (int j = 1; double& value : values) value = value_of(lp(), j++);
    return values;
  }

  /// Rounds a solution to labels. Returns whether it was integral.
  bool read_labels(double (*value_of)(glp_prob*, int), std::span<int> labels) const {
    return map_.read_labels(column_values(value_of), kIntegrality, labels);
  }

  void read_solution(std::span<double> multipliers, std::span<double> shares) const {
    for (int i = group_rows_ + 1; double& multiplier : multipliers)
      multiplier = -std::ldexp(glp_get_row_dual(lp(), i++), exponent_);
    map_.read_shares(column_values(glp_get_col_prim), shares);
  }

  /// The ray is the row of the basis's inverse for the variable that no pivot brings within its bounds.
  void read_ray(std::span<double> multipliers) const {
    const int variable = glp_get_unbnd_ray(lp());
    if (variable == 0 || glp_bf_exists(lp()) == 0) return;
    const int place = variable <= own_rows_ ? glp_get_row_bind(lp(), variable)
                                            : glp_get_col_bind(lp(), variable - own_rows_);
    std::vector<double> ray(own_rows_ + 1);
    ray[place] = 1;
    trapped(glp_btran, lp(), ray.data());
    std::copy(ray.begin() + group_rows_ + 1, ray.end(), multipliers.begin());
  }

  [[nodiscard]] std::vector<double> columns_of(Labels labels) const {
    if (labels.empty()) return {};
    std::vector<double> values = map_.values_of(labels);
    values.insert(values.begin(), 0);
    return values;
  }

  std::shared_ptr<const Structure> structure_;
  ColumnMap map_;
  ColumnMap::SparseRow row_;
  std::unique_ptr<glp_prob, Delete> lp_{trapped(glp_create_prob)};
  int group_rows_ = 0;  // The first rows are those of the groups.
  int own_rows_ = 0;
  bool has_own_doubt_ = false;
  bool is_doubted_ = false;
  RowPool* pool_ = nullptr;  // It is set during a solve, if the class has rows that are not its own.
  int pooled_rows_ = 0;
  std::int64_t entries_ = 0;
  std::int64_t nodes_ = 0;
  int exponent_ = 0;  // A cost is a loss divided by 2^exponent_.
};

/// A `glp_prob` must be made, used and deleted in one thread, while a solver may move between
/// threads. So each thread keeps its own, the most recently used first.
class Programs {
 public:
  Programs() = default;
  Programs(const Programs&) = delete;
  Programs& operator=(const Programs&) = delete;

  ~Programs() {
    notice_reset();
    slots_.clear();
    // Memory that is still in use belongs to the host program's own problems.
    if (blocks_in_use() == 0) glp_free_env();
  }

  /// Returns `use(program)` for the program of `owner`, unless GLPK fails. If there is none, `make()` gives
  /// it.
  template <class Make, class Use>
  Outcome with_program(const std::shared_ptr<const void>& owner, const Make& make, const Use& use) {
    notice_reset();
    try {
      const GlpkCall call{blocks_};
      return use(program(owner, make));
    } catch (const TimeIsUp&) {
      return {.status = Status::unknown, .by = By::glpk, .paused = true};
    } catch (const Failure&) {
      abandon(std::min<std::size_t>(1, slots_.size()));
      // Nothing less frees what the failed call had taken, but it would take the host's problems along.
      if (blocks_in_use() == blocks_) glp_free_env();
      notice_reset();
      return {Status::unknown, By::glpk};
    }
  }

 private:
  struct Slot {
    const void* address;
    std::weak_ptr<const void> owner;
    Program program;
  };

  template <class Make>
  Program& program(const std::shared_ptr<const void>& owner, const Make& make) {
    const auto found = std::ranges::find_if(
        slots_, [&](const Slot& slot) { return slot.address == owner.get() && !slot.owner.expired(); });
    if (found != slots_.end()) {
      slots_.splice(slots_.begin(), slots_, found);
    } else {
      slots_.push_front({owner.get(), owner, make()});
      trim();
    }
    return slots_.front().program;
  }

  /// After `glp_free_env`, the kept problems are gone.
  void notice_reset() {
    if (glp_init_env() != 0) return;
    abandon(slots_.size());
    blocks_ = 0;
    install_hooks();
  }

  /// Drops the problems that were used last, without a call of GLPK.
  void abandon(std::size_t count) {
    lost = true;
    for (; count > 0; --count) slots_.pop_front();
    lost = false;
  }

  void trim() {
    slots_.remove_if([](const Slot& slot) { return slot.owner.expired(); });
    std::int64_t entries = 0;
    for (const Slot& slot : slots_) entries += slot.program.entries();
    while (slots_.size() > 1 && (slots_.size() > kMostKeptPrograms || entries > kMostKeptEntries)) {
      entries -= slots_.back().program.entries();
      slots_.pop_back();
    }
  }

  std::list<Slot> slots_;
  int blocks_ = 0;  // Our problems hold this many blocks of GLPK's memory.
};

Outcome with_program(const std::shared_ptr<const void>& owner, const std::function<Program()>& make,
                     const std::function<Outcome(Program&)>& use) {
  if (glp_config("TLS") != nullptr) {
    thread_local Programs programs;
    return programs.with_program(owner, make, use);
  }

  // This build of GLPK has one state for all threads. So they take turns, and each leaves nothing behind.
  // A child that was forked during another thread's turn has a state that nobody will finish, so it does
  // without.
  static std::mutex turn;
  static bool abandoned = false;
  [[maybe_unused]] static const int handler = pthread_atfork(nullptr, nullptr, [] {
    abandoned = !std::unique_lock{turn, std::try_to_lock};
  });
  if (abandoned) return {Status::unknown, By::glpk};
  const std::scoped_lock lock{turn};
  return Programs{}.with_program(owner, make, use);
}

Outcome minimise(Program& program, const Layout& layout, std::span<const double> losses, const Query& query,
                 std::span<int> labels) {
  std::vector<int> best(query.incumbent.begin(), query.incumbent.end());
  double loss = best.empty() ? std::numeric_limits<double>::max() : total_score(layout, losses, best);
  Attempt attempt{Status::optimal};
  double largest = 0;
  program.reset_work();
  for (bool resolved = false; loss > 0 && !resolved && attempt.status == Status::optimal;) {
    largest = program.load(losses, loss);
    attempt = program.solve(best, query, labels);
    if (has_labels(attempt.status) && total_score(layout, losses, labels) < loss) {
      best.assign(labels.begin(), labels.end());
      loss = total_score(layout, losses, best);
    }
    resolved = largest <= kCoarsestScale * loss;
  }

  Outcome outcome{.status = attempt.status, .by = By::glpk, .work = program.work()};
  std::ranges::copy(best, labels.begin());
  const bool is_too_coarse = !best.empty() && kMarginOfResolution * kTolerance * loss > query.resolution;
  outcome.doubted = loss > 0 && (program.is_doubted() || is_too_coarse);
  const bool claims = best.empty() ? attempt.status == Status::infeasible : attempt.status == Status::optimal;
  if (claims && !outcome.doubted) return outcome;
  outcome.paused = !claims && program.must_pause(query);
  outcome.status = best.empty() ? Status::unknown : Status::bounded;
  const double least =
      claims ? loss - kMarginOfResolution * kTolerance * loss : attempt.bound - kTolerance * largest;
  outcome.bound = program.is_doubted() ? 0 : -std::clamp(least, 0.0, loss);
  outcome.gap = best.empty() ? 0 : loss + outcome.bound;
  return outcome;
}

}  // namespace

Outcome GlpkOracle::maximise(const Query& query, std::span<int> labels) {
  const Layout& layout = structure_->layout;
  std::vector<double> losses(layout.variables());
  if (!write_losses(layout, query.scores, losses)) return {Status::infeasible, By::glpk};
  if (layout.groups() == 0) {
    const bool feasible =
        structure_->allows({}) && (structure_->class_key.empty() || query.pool->separate({}));
    return {feasible ? Status::optimal : Status::infeasible, By::glpk};
  }
  const auto make = [&] { return Program{structure_, *query.deadline}; };
  const auto solve = [&](Program& program) { return minimise(program, layout, losses, query, labels); };
  return with_program(token_, std::cref(make), std::cref(solve));
}

GlpkSimplex::GlpkSimplex(const Layout& layout)
    : SparseSimplex{layout}, groups_{std::make_shared<const Structure>(Structure{layout.compact(), {}})} {}

Outcome GlpkSimplex::minimise(std::span<const double> losses, std::int64_t work,
                              const Deadline& /*deadline*/) {
  multipliers.assign(rows.size(), 0);
  if (losses.empty()) return {Status::optimal, By::glpk};
  const auto make = [&] { return Program{groups_, kNoDeadline}; };
  return with_program(groups_, make, [&](Program& program) {
    program.reset_work();
    program.take_unconditioned(rows);
    program.load(losses, std::numeric_limits<double>::max());
    return program.pivot(work, multipliers, shares);
  });
}

std::string glpk_version() { return std::string{"GLPK "} + glp_version(); }

}  // namespace amortix::detail
