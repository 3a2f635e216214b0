#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/interner.h"

namespace amortix::detail {

/// Whether the text is a number that ends as 7.0 does, which is how a column of floats saves a whole number.
[[nodiscard]] bool is_whole_float(std::string_view text);

/// Numbers the distinct texts of one domain, and finds those that may be one thing in two spellings, such as
/// 7 and 7.0, or Tue and tue. A *source* is a table, or the rules.
/// A fact about an item that no decided predicate lists has no effect, so such a slip would hide the fact.
class Spellings {
 public:
  struct Source {
    bool declares;  ///< It says which things there are, as a decided predicate's table does.
    std::function<std::string(int)> place_of;
  };

  struct Added {
    int number;
    bool is_new;
    bool is_new_in_source;
  };

  /// The texts that follow are this source's.
  void begin(Source source) { sources_.push_back(std::move(source)); }

  /// `place` is for the source's `place_of`.
  Added add(std::string_view text, int place);

  /// The place of the text's first use, or an empty string.
  [[nodiscard]] std::string first_place(std::string_view text) const;

  /// Throws if sources spell a thing differently, unless one of them shows that those are different things.
  void expect_agreement() const;

  /// Throws if one source has two spellings of a number.
  void expect_plain_numbers() const;

 private:
  /// The first place at which a source has a text.
  struct Use {
    int text;
    int source;
    int place;
  };

  [[nodiscard]] std::string_view text_of(int text) const;
  [[nodiscard]] std::vector<std::vector<Use>> alike_uses() const;
  void expect_agreement(std::span<const Use> uses) const;
  [[noreturn]] void refuse(const Use& use, const Use& other, std::string_view advice) const;

  Interner<char> texts_;
  std::vector<int> last_sources_;  // It has one for each text.
  std::vector<Source> sources_;
  std::vector<Use> uses_;
};

}  // namespace amortix::detail
