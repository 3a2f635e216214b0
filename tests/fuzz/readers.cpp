// The target of `./run fuzz`. Any bytes must give an `Error`, or something that the rest of the library can
// use.
#include <cstdint>
#include <cstdlib>
#include <map>
#include <numeric>

#include "amortix/amortix.h"
#include "circuit/lanes.h"
#include "io/corpora/read_corpus.h"
#include "io/json/schema_reader.h"
#include "io/store/binary.h"
#include "io/store/stored.h"
#include "io/streams.h"
#include "io/tables/decision_table.h"
#include "io/tables/tuple_tables.h"
#include "tasks/rules_preset.h"
#include "tests/support/scratch_file.h"

namespace amortix::test {
namespace {

using namespace detail;

const Options kBrief{.time_limit = 0.01};
const EntityRelation kNews{{{"Person", "Org", "Place"},
                            {"None", "WorksFor", "LocatedIn"},
                            "None",
                            {{"WorksFor", {"Person"}, {"Org"}}},
                            true}};
const EntityRelation kSpans{{.entity_labels = {"none", "A", "B"},
                             .relation_labels = {"R", "S", "T"},
                             .no_entity = "none",
                             .overlap = EntityRelation::Overlap::nested,
                             .symmetric = {"S"},
                             .multi_label = true}};
const SemanticRoles kRoles{{{"O", "A", "B", "R", "C"}, "O", {"A", "B"}, {{"R", "A"}}, {{"C", "B"}}}};
const Sequence kTags{
    {{"O", "B-X", "I-X"}, Sequence::Scheme::bio, {{0, 1, 0}, {0, -1, 1}, {0, 0, 0}}, {{"B-X", 1}}}};

/// What amortix wrote itself, it must read.
template <class Action>
void must_succeed(const Action& action) {
  try {
    action();
  } catch (const Error&) {
    std::terminate();
  }
}

template <class Task>
void answer(const Task& task, std::string_view text, StreamKind kind = StreamKind::problems) {
  Solver solver{kBrief};
  LineReader lines{"stream", text};
  answer_lines(*Access::preset(task), kind, lines, solver, {.best = 2, .explain = true, .keep_going = true},
               [](auto, auto) {});
}

void schema(std::string_view text) {
  const ScratchFile file{"schema", text};
  const auto again = [](const auto& task) {
    static_cast<void>(parse_task("", to_json(task.schema()), /*is_stored=*/true));
  };
  const AnyTask task = read_task(file.path());
  must_succeed([&] { std::visit(again, task); });
}

/// The text is that of rules and then, after a line that begins with "{", their problems.
void rules_file(std::string_view text) {
  const std::size_t end = std::min(text.size(), text.find("\n{"));
  try {
    static_cast<void>(kSpans.with_rules(text.substr(0, end)));
  } catch (const Error&) {
  }
  answer(Rules{text.substr(0, end)}, text.substr(end));
}

void stream(std::string_view text) {
  static const Rules kEvents = read_rules("examples/events.rules");
  for (const AnyTask& task : std::initializer_list<AnyTask>{kNews, kSpans, kRoles, kTags, kEvents})
    std::visit([&](const auto& own) { answer(own, text); }, task);
}

void table(std::string_view text) {
  static const Model kModel = read_model("examples/picnic.lp");
  answer(kModel, text);
}

void evidence(std::string_view text) {
  static const Model kNetwork = read_model("examples/lawn.uai");
  answer(kNetwork, text, StreamKind::evidence);
}

void tuples(std::string_view text) {
  static const Rules kTask = read_rules("examples/duplicates.rules");
  const auto& task = static_cast<const RulesPreset&>(*Access::preset(kTask));
  ProblemData problem;
  LineReader lines{"table", text};
  LineReader sources{"sources", "record,name\ncrm-1,crm\n7,crm"};
  TupleTables tables{task.program, problem};
  tables.read("same", lines);
  tables.read("source", sources);
  tables.finish();
  Solver solver{kBrief};
  const Reply reply = reply_to({task, problem}, solver, {});
  if (reply.answers[0].feasible())
    write_decisions(task.program, problem, reply.answers[0].labels, [](auto) {});
}

/// The reader's name is the ending of the file.
void model(std::string_view text) {
  const Model model =
      read_model(ScratchFile{std::string{"model."}.append(std::getenv("AMORTIX_READER")), text}.path());
  const Model::Answer answer = Solver{kBrief}.solve(model, {});
  if (answer.feasible() && !check(model, {}, answer).empty()) std::abort();
}

void corpus(const BuiltInTask& task, std::string_view text, Gold gold) {
  const auto read = read_corpus(task, ScratchFile{"corpus", text}.path(), gold, TagColumn::upos);
  std::vector<std::vector<Names>> labels;
  for (std::size_t i = 0; i < read->size(); ++i) {
    const CorpusProblem problem = read->problem(i);
    labels.emplace_back(read->features(i, problem).size(), Names{"A"});
  }
  must_succeed([&] {
    const ScratchFile written{"corpus", read->relabelled(labels)};
    if (read_corpus(task, written.path(), Gold::ignored, TagColumn::upos)->size() != read->size())
      std::abort();
  });
}

Gold gold_for(std::string_view text) { return text.size() % 2 == 0 ? Gold::needed : Gold::ignored; }

void spert(std::string_view text) { corpus(kNews, text, gold_for(text)); }

void conllu(std::string_view text) {
  corpus(kTags, text, Gold::ignored);
  corpus(kRoles, text, gold_for(text));
}

/// With its checksum made right, since no mutation would get past it.
std::string sealed(const BinaryFormat& format, std::string_view bytes) {
  const std::size_t frame = Encoder{format}.finish().size();
  if (bytes.size() < frame) return std::string{bytes};
  Encoder out{format};
  out.put_all(bytes.substr(frame - sizeof(std::uint64_t), bytes.size() - frame));
  return std::move(out).finish();
}

/// Passes over a loaded diagram in each way that a solver would.
void query(const Class& loaded) {
  const Layout& layout = loaded.structure().layout;
  std::vector<double> scores(layout.variables());
  std::vector<int> labels(layout.groups());
  Renaming same{labels, std::vector<int>(scores.size())};
  std::iota(scores.begin(), scores.end(), 0);
  std::iota(same.groups.begin(), same.groups.end(), 0);
  std::iota(same.variables.begin(), same.variables.end(), 0);
  DiagramOracle oracle{loaded.structure(), *loaded.record().diagram};
  oracle.maximise({scores}, labels);
  oracle.rank({scores}, 3);
  Lanes{loaded.structure(), *loaded.record().diagram, layout, same}.solve(std::vector<Objective>{scores});
}

void cache(std::string_view bytes) {
  for (const std::uint32_t version : {3U, 2U, 1U}) {
    const std::string file = sealed({"cache", version}, bytes);
    Input input{"cache", file};
    Solver solver;
    try {
      decode_cache(input, Access::workers(solver));
    } catch (const Error&) {
      continue;
    }
    static_cast<void>(encode_cache(Access::workers(solver)));
    for (const Class* loaded : Access::workers(solver).workers[0].classes().list()) {
      if (loaded->record().diagram) query(*loaded);
    }
  }
}

void weights(std::string_view bytes) {
  const std::string file = sealed({"weights", 1 + static_cast<std::uint32_t>(bytes.size() % 2)}, bytes);
  Input input{"weights", file};
  const Weights weights = decode_weights(input);
  static_cast<void>(encode_weights(weights));
}

const std::map<std::string_view, void (*)(std::string_view)> kReaders{
    {"schema", schema}, {"stream", stream},    {"table", table}, {"lp", model},        {"mps", model},
    {"spert", spert},   {"conllu", conllu},    {"cache", cache}, {"weights", weights}, {"rules", rules_file},
    {"tuples", tuples}, {"opb", model},        {"wbo", model},   {"cnf", model},       {"wcnf", model},
    {"uai", model},     {"evidence", evidence}};

}  // namespace
}  // namespace amortix::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    amortix::test::kReaders.at(std::getenv("AMORTIX_READER"))({data, size});
  } catch (const amortix::Error&) {
  }
  return 0;
}
