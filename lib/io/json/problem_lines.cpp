// The problems of a built-in task as JSON Lines. A line has a list for each of its task's kinds of item, and
// perhaps an id.
#include <array>

#include "io/json/fields.h"
#include "io/json/json_lines.h"

namespace amortix::detail {
namespace {

class ItemLines final : public JsonLines {
 public:
  explicit ItemLines(const Preset& preset) : kinds_{preset.kinds} {}

 private:
  void read(Json& root, Record& record) override {
    const auto read_list = [&](std::size_t field, Json& value) {
      if (field > 0 && value.is_null()) return;
      if (field == kinds_.size()) return void(record.id = value.scalar_text());
      Items& items = record.problem.write().lists.at(field);
      value.each_element([&](Json& item) { read_item(kinds_[field], item, items); });
    };
    if (kinds_.size() == 1) return read_fields<2>(root, {kinds_[0].field, "id"}, 1, read_list);
    read_fields<3>(root, {kinds_[0].field, kinds_[1].field, "id"}, 1, read_list);
  }

  void read_item(const ItemKind& kind, Json& item, Items& items) {
    scores_.clear();
    switch (kind.shape) {
      case ItemKind::Shape::plain:
      case ItemKind::Shape::tuple:
        read_numbers<1>(item, {"scores"});
        items.scores.add(kind.field, scores_);
        break;
      case ItemKind::Shape::token:
        read_token(item) ? items.scores.add(kind.field, scores_) : items.scores.skip();
        break;
      case ItemKind::Shape::span:
        // An entity is a span only because of its schema, so the message says that.
        if (!read_numbers<3>(item, {"scores", "start", "end"}, kinds_.size() > 1 ? 1 : 3))
          item.fail(R"(the schema's overlap needs "start" and "end", as do rules about spans)");
        items.add_spans(kind.field, numbers_, scores_);
        break;
      case ItemKind::Shape::pair:
        read_numbers<3>(item, {"scores", "head", "tail"});
        items.add_pairs(kind.field, numbers_, scores_);
    }
  }

  /// Reads the scores, whose name comes first, and whole numbers. Returns whether all were there.
  template <std::size_t Count>
  bool read_numbers(Json& item, const std::array<std::string_view, Count>& names,
                    std::size_t required = Count) {
    std::size_t found = 0;
    read_fields(item, names, required, [&](std::size_t field, Json& value) {
      ++found;
      if (field == 0) return value.scores(scores_);
      numbers_.at(field - 1) = value.integer();
    });
    return found == Count;
  }

  /// Returns false for a skipped token, which needs no scores.
  bool read_token(Json& item) {
    bool scored = false;
    bool skipped = false;
    read_fields<2>(item, {"scores", "skip"}, 0, [&](std::size_t field, Json& value) {
      if (value.is_null()) return;
      scored |= field == 0;
      field == 0 ? value.scores(scores_) : void(skipped = value.boolean());
    });
    if (!scored && !skipped) item.fail(R"(the field "scores" is missing)");
    return !skipped;
  }

  std::span<const ItemKind> kinds_;
  std::vector<double> scores_;
  std::array<int, 2> numbers_{};
};

}  // namespace

std::unique_ptr<ProblemFormat> json_lines(const Preset& preset) {
  return std::make_unique<ItemLines>(preset);
}

}  // namespace amortix::detail
