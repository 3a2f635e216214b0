// What the command and the Python package need of the library beyond its public API. They include no other
// header of lib/.
//
// These things are not public, because a public name is kept from release to release, and these follow the
// options of the two programs. They serve a task whose type is known only at run time, and they deal in the
// programs' own texts and arrays. A C++ program knows its task, and gets the same from `Solver`.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "amortix/amortix.h"

// These three include nothing else of lib/. They have output files, plain settings and the enumerations'
// words.
#include "io/text/output.h"
#include "learn/corpus_settings.h"
#include "model/names.h"

namespace amortix::programs {

/// The general solvers that this build has, with their versions.
[[nodiscard]] std::string backends();

// Tasks

using Task = std::variant<EntityRelation, SemanticRoles, Sequence, Rules, Model>;

/// Reads a JSON schema or a rules file. With a file of `added_rules`, the schema must be a built-in task's.
[[nodiscard]] Task read_task(const std::string& schema, const std::string& added_rules = {});
[[nodiscard]] Task parse_task(std::string_view schema);

[[nodiscard]] ScoreKind score_kind(const Task& task);

/// The variable that carries the constant of the objective, or −1 if none does.
[[nodiscard]] int constant_variable(const Model& model);

struct Predicate {
  std::string name;
  std::string_view kind;  ///< The word that declares it, such as "flag".
  std::vector<std::string> arguments;
  std::vector<std::pair<std::string, bool>> labels;  ///< Each label's text, and whether it is a string.
  bool symmetric;
  bool partition;
  bool has_open_labels;
  std::vector<std::pair<std::string, int>>
      parts;                    ///< For a `score`: each one's predicate, and its labels unless they are open.
  std::vector<bool> are_items;  ///< For each argument, whether the rules match it with what is decided.
  std::string named_item = {};  ///< It is some string, in quotes, that the rules take for such an argument.
};

/// The predicates whose tuples a problem lists, which for a built-in task are those of its added rules.
[[nodiscard]] std::vector<Predicate> listed_predicates(const Task& task);

// Problems as text

/// The most answers that can be asked for one problem.
inline constexpr int kMostAnswers = 100'000;

/// What each problem gets besides its best answer.
struct Wanted {
  std::optional<int> best;
  bool explain = false;
  bool keep_going = false;  ///< A bad problem gets an answer with the status "error".
  bool confidence = false;
  bool marginals = false;
  bool spans = false;
  std::vector<std::string> maximise = {};  ///< Unless it is empty, all parts with other names are summed out.
  int differ = 1;
  std::string what_if = {};
  Call call = {};
  bool has_starts = false;  ///< Each problem of a batch comes with labels to start from.
};

struct Answered {
  std::int64_t answers = 0;
  std::int64_t errors = 0;
  std::string first_error;
};

/// Gets whole lines of JSON, and the number of answers so far, from one thread at a time.
using Sink = std::function<void(std::string_view lines, std::int64_t answers)>;

/// Where problems come from. Without a stream there is one problem: the tables, or a model's own objective.
struct Source {
  Task task;
  std::optional<std::string> stream;
  std::vector<std::pair<std::string, std::string>> tables = {};  ///< For `Rules`: a predicate and its file.
  bool is_evidence = false;                                      ///< The stream is a UAI file of evidence.
};

class Problems {
 public:
  /// Opens the stream, or reads the tables.
  explicit Problems(const Source& source);

  /// Takes a stream from memory, which must outlive it.
  Problems(const Task& task, std::string_view text);
  ~Problems();

  /// Ends early once `Options::stop` says so. Throws for a bad line, after the answers before it.
  Answered solve(Solver& solver, const Wanted& wanted, const Sink& write);

  /// Solves the problem of the tables, and commits its labels to `decisions` as CSV if it has any. `write`
  /// gets the rest of the answer.
  Result decide(Solver& solver, const Wanted& wanted, detail::Replacement& decisions, const Sink& write);

  /// What was doubtful in the stream so far.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The name and the cells of each column of a table.
using Frame = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// What a cell of a frame stands for: a string, a number, or the digits of a whole number that no double
/// holds.
struct Id {
  std::string text;
  std::optional<double> number;
  bool is_string;
};

/// Reads the distinct cells of some predicates' columns, by the rules that hold for tables. The result has an
/// id for each. Throws for a cell that a table could not have.
[[nodiscard]] std::map<std::string, std::vector<std::vector<Id>>> read_ids(
    const Rules& task, const std::map<std::string, std::vector<std::vector<std::string>>>& cells);

/// A solver that shares the other's diagrams, with another `Options::stop`.
[[nodiscard]] Solver sibling_of(Solver& solver, std::function<bool()> stop);
[[nodiscard]] Statistics statistics_of(std::span<Solver* const> solvers);

/// Solves the problem that has a frame for each predicate.
Answered solve_frames(const Rules& task, const std::map<std::string, Frame>& frames, Solver& solver,
                      const Wanted& wanted, const Sink& write);

/// The data of the problem on one line of JSON, which errors call `name`.
[[nodiscard]] detail::ProblemPointer parse_problem(const Task& task, std::string name, std::string_view line);

/// Has every thread of the solver call `show` after each step of a search. The score is infinite until there
/// is an answer.
void watch(Solver& solver, const std::function<void(const Progress&)>& show);

/// Sees the id of one problem after another, and says whether that problem is the one.
using Pick = std::function<bool(const std::string& id)>;

struct Description {
  std::string text;
  std::vector<std::string> warnings;
};

// These describe the first problem that is picked: as an LP file, and by how it is cut up and solved.
[[nodiscard]] std::optional<Description> export_problem(const Source& source, const Pick& pick);
[[nodiscard]] std::optional<Description> inspect_problem(const Source& source, const Pick& pick,
                                                         Solver& solver);

/// `text` as a JSON string, which is safe to show on a terminal.
[[nodiscard]] std::string json_string(std::string_view text);

// Problems as arrays. The library runs the threads, and each reaches the arrays through a `Share` of its own.

/// So many problems of a share may be at work at once, each in its lane.
inline constexpr std::size_t kLanes = 8;

class Share {
 public:
  virtual ~Share() = default;

  /// Reads a problem into a lane, where it stays until its results are written.
  virtual detail::ProblemRef read(std::size_t index, std::size_t lane) = 0;

  /// Sets the labels that have come with a lane's problem, in a list for each kind of item, with
  /// `widths[list]` numbers for each item. A model has no widths.
  virtual void read_labels(std::size_t index, std::size_t lane, std::span<const int> widths,
                           std::vector<std::vector<int>>& lists) = 0;
};

/// Makes a thread's share, whose problems all come before `end`.
template <class Kind>
using Open = std::function<std::unique_ptr<Kind>(std::size_t end)>;

class AnswerShare : public Share {
 public:
  /// Makes room for `count` of the task's own answers, which start as `unknown`.
  virtual detail::Strided<Result> new_answers(std::size_t count) = 0;

  /// Writes those as the answers of this problem.
  virtual void write(std::size_t index, std::size_t lane) = 0;

  /// Writes the rest of what is wanted.
  virtual void write_extras(std::size_t index, std::size_t lane, const Confidence& confidence,
                            const Marginals& marginals, std::span<const LabelledSpan> spans) = 0;
  virtual void write_reasons(std::size_t index, Reasons reasons) = 0;
};

/// With a seed, `wanted.best` is a number of samples, which depend on the problem's index and not on the
/// threads.
void solve_batch(Solver& solver, const Task& task, std::size_t size, const Wanted& wanted,
                 std::optional<std::uint64_t> seed, const Open<AnswerShare>& open);

/// What `Solver::conflict` gives for each problem.
using Conflicts = std::vector<std::optional<std::vector<std::string>>>;
[[nodiscard]] Conflicts find_conflicts(Solver& solver, std::size_t size, const Open<Share>& open);

/// What `audit` gives for each problem and its labels.
[[nodiscard]] std::vector<Audit> audit_batch(Solver& solver, std::size_t size, const Open<Share>& open);

class LossShare : public Share {
 public:
  /// `gradient` is laid out as `Marginals::probabilities` is.
  virtual void write(std::size_t index, std::size_t lane, double loss,
                     const std::vector<std::vector<double>>& gradient,
                     std::span<const double> of_transitions) = 0;
};

/// The labels that come with a problem are its gold ones. With a cost the loss is the hinge, and otherwise
/// the likelihood.
void find_losses(Solver& solver, const Task& task, std::size_t size, std::optional<double> cost,
                 const Open<LossShare>& open);

inline constexpr int kMostArguments = 32;

/// All tuples of one predicate, whose arguments are whole numbers.
struct NumberedTuples {
  int arity = 0;
  std::vector<int> arguments;
  std::vector<std::pair<Scores, int>> scores;   ///< They come in runs, each with its number of tuples.
  bool shares_table = false;                    ///< A `score` then has one run of one.
  std::optional<std::vector<Argument>> values;  ///< A `value` has one for each tuple.

  /// Unless it is empty, the arguments are indices into these, which have a list for each column.
  std::span<const std::vector<Argument>> ids;
  bool ends_with_value = false;  ///< The last of those columns is a `value`'s.
};

/// `index` is the predicate's place among those that are added to each problem.
void add_tuples(OwnFacts& problem, std::string_view predicate, std::size_t index,
                const NumberedTuples& tuples);

/// How a predicate's labels stand in an answer.
struct LabelShape {
  bool multi_label;
  bool partition;
};

[[nodiscard]] LabelShape label_shape(const Rules& task, int predicate);

// Corpora, with the built-in features. A `schema` is the path of a built-in task's schema.

/// The JSON schema with the labels and signatures that the corpora use.
[[nodiscard]] std::string schema_of(const detail::CorpusSettings& corpora,
                                    std::optional<detail::TaskKind> kind);

struct TrainingSet {
  Examples examples;
  std::vector<std::string> warnings;  ///< The place and the causes, for each example that breaks the schema.
};

[[nodiscard]] TrainingSet read_examples(const std::string& schema, const detail::CorpusSettings& corpora);

struct StreamFiles {
  std::string schema;
  std::string scores;
};

/// Returns the corpus's text with predicted labels. It also writes the `stream`, unless its paths are empty.
[[nodiscard]] std::string predict(const std::string& weights, const std::string& corpus,
                                  const Options& options, const StreamFiles& stream);

/// Returns precision, recall and F1, as tables or as JSON.
[[nodiscard]] std::string evaluate(const std::string& schema, const std::string& gold,
                                   const std::string& predicted, detail::TagColumn column, bool as_json);

// Pickling

// These take and give the bytes of the files.
[[nodiscard]] std::string encode_cache(std::span<Solver* const> solvers);
void decode_cache(std::string_view bytes, Solver& solver);
[[nodiscard]] std::string encode_weights(const Weights& weights);
[[nodiscard]] Weights decode_weights(std::string_view bytes);

/// A model as plain data, in tuples because Python takes those as they are.
struct ModelData {
  using Terms = std::vector<std::pair<int, double>>;
  using Column = std::tuple<std::string, double, std::optional<double>>;  ///< Name, cost and fixed value.
  using Row = std::tuple<std::string, Terms, double, double, bool>;       ///< Name, terms, limits, linking.
  using Part = std::tuple<std::string, int, Component::Oracle, bool>;     ///< Name, size, oracle, fixable.
  using Table = std::pair<std::vector<int>, std::vector<double>>;         ///< A scope, and its scores.
  using Use = std::pair<int, std::vector<int>>;  ///< The place of a part, and its variables.

  bool minimise;
  double constant;
  std::vector<Column> columns = {};
  std::vector<Row> rows = {};
  std::vector<Part> parts = {};
  std::vector<Use> uses = {};
  std::vector<int> states = {};
  std::vector<Table> tables = {};
};

[[nodiscard]] ModelData data_of(const Model& model);
[[nodiscard]] Model model_from(const ModelData& data);

}  // namespace amortix::programs
