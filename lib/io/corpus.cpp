#include "io/corpus.h"

#include <fmt/core.h>

#include "amortix/error.h"
#include "io/corpora/conllu.h"
#include "io/corpora/spert.h"

namespace amortix::detail {
namespace {

void expect_cells(const Names& labels) {
  for (const std::string& label : labels) {
    if (label.find_first_of("\t\r\n") != std::string::npos)
      throw Error{fmt::format("the label {:?} has a tab or a line end, so CoNLL-U cannot hold it", label)};
  }
}

}  // namespace

std::unique_ptr<Corpus> read_corpus(const AnyTask& task, const std::filesystem::path& path, Gold gold,
                                    TagColumn column) {
  if (const auto* relations = std::get_if<EntityRelation>(&task))
    return read_spert(path, gold, !relations->schema().relation_labels.empty());
  const auto* roles = std::get_if<SemanticRoles>(&task);
  expect_cells(roles != nullptr ? roles->schema().labels : std::get<Sequence>(task).schema().tags);
  return roles != nullptr ? read_roles(path, gold) : read_tags(path, gold, column);
}

}  // namespace amortix::detail
