#include "io/tables/verdicts.h"

#include <fmt/core.h>

#include "amortix/error.h"
#include "base/text.h"
#include "base/typed_text.h"

namespace amortix::detail {
namespace {

/// Spreadsheets save true and false in their user's language.
std::optional<bool> verdict_of(std::string_view cell) {
  if (is_among(cell,
               {"true", "t", "yes", "y", "x", "1", "1.0", "wahr", "ja", "vrai", "oui", "verdadero", "vero"}))
    return true;
  if (is_among(cell, {"false", "f", "no", "n", "0", "0.0", "falsch", "nein", "faux", "non", "falso"}))
    return false;
  return std::nullopt;
}

bool is_missing(std::string_view cell) {
  return is_among(cell, {"", "n/a", "na", "#n/a", "null", "none", "-", "?"});
}

/// Such a column numbers the rows, so in a short table it has only 0 and 1.
bool is_index(std::string_view name) {
  return is_among(name, {"", "index", "id", "row"}) || name.starts_with("Unnamed: ");
}

}  // namespace

Verdicts::Verdicts(std::string_view predicate, std::span<const std::string> header,
                   const std::vector<bool>& is_taken)
    : predicate_{predicate} {
  for (std::size_t c = 0; c < header.size(); ++c) {
    if (is_taken[c]) continue;
    if (folded(header[c]) == folded(predicate)) {
      if (own_) throw Error{fmt::format("the column {:?} stands twice", header[c])};
      own_ = Column{c, header[c]};
    } else if (!is_index(header[c])) {
      others_.push_back({c, header[c]});
    }
  }
}

bool Verdicts::holds(std::span<const std::string> cells, std::int64_t line) {
  if (own_) {
    if (const std::optional<bool> verdict = verdict_of(cells[own_->index])) return *verdict;
    throw Error{fmt::format(
        "column {:?}: {:?} is neither true nor false; if the column does not say which rows hold, rename it",
        own_->name, cells[own_->index])};
  }
  std::erase_if(others_, [&](const Column& other) {
    return !is_missing(cells[other.index]) && !verdict_of(cells[other.index]);
  });
  for (Column& other : others_) {
    other.has_verdict |= !is_missing(cells[other.index]);
    if (!other.first_denial && !verdict_of(cells[other.index]).value_or(false)) other.first_denial = line;
  }
  return true;
}

std::optional<Doubt> Verdicts::doubt() const {
  for (const Column& other : others_) {
    if (!other.has_verdict || !other.first_denial) continue;
    return Doubt{
        *other.first_denial,
        fmt::format("the column {:?} has true and false, so this row may not hold; name that column {:?} "
                    "if it says which rows hold, and otherwise remove it",
                    other.name, predicate_)};
  }
  return std::nullopt;
}

}  // namespace amortix::detail
