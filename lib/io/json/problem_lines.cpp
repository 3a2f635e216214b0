// The problems of a built-in task as JSON Lines. A line has a list for each of its task's kinds of item, and
// perhaps an id.
#include <array>

#include "io/json/fields.h"
#include "io/json/json_lines.h"

namespace amortix::detail {
namespace {

class ItemLines final : public JsonLines {
 public:
  ItemLines(const Preset& preset, bool reads_pieces) : kinds_{preset.kinds}, reads_pieces_{reads_pieces} {}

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
        reads_pieces_ ? read_token<3>(item, {"scores", "skip", "piece"}, items)
                      : read_token<2>(item, {"scores", "skip"}, items);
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

  /// A skipped token or a piece needs no scores.
  template <std::size_t Count>
  void read_token(Json& item, const std::array<std::string_view, Count>& names, Items& items) {
    std::array<bool, 3> has{};
    read_fields(item, names, 0, [&](std::size_t field, Json& value) {
      if (value.is_null()) return;
      if (field == 0) value.scores(scores_);
      has.at(field) = field == 0 || value.boolean();
    });
    const auto [scored, skipped, is_piece] = has;
    if (!scored && !skipped && !is_piece) item.fail(R"(the field "scores" is missing)");
    is_piece ? items.add_piece() : skipped ? items.scores.skip() : items.scores.add(kinds_[0].field, scores_);
  }

  std::span<const ItemKind> kinds_;
  bool reads_pieces_;
  std::vector<double> scores_;
  std::array<int, 2> numbers_{};
};

}  // namespace

std::unique_ptr<ProblemFormat> json_lines(const Preset& preset, bool reads_pieces) {
  return std::make_unique<ItemLines>(preset, reads_pieces);
}

}  // namespace amortix::detail
