#include "winnow/values/list.h"

namespace winnow {
namespace {

// Reaching the last item of a packed list walks over all of it, and pushing at the front moves it.
constexpr std::size_t kMostPackedItems = 128;
constexpr std::size_t kMostPackedListBytes = 4 * kKiB;

constexpr Tree::Traits kListTraits{kKiB, nullptr};

// Whether Redis would keep such a list in one listpack.
bool fits_one_node(const ValueSettings& settings, std::size_t items, std::size_t bytes) {
  if (settings.list_size < 0) return bytes <= 2 * kKiB << -std::max(settings.list_size, -5);
  return std::cmp_less_equal(items, std::max(settings.list_size, 1)) && bytes <= 8 * kKiB;
}

}  // namespace

class List::Big final : public Collection {
 public:
  explicit Big(const ValueContext& context) : Collection(context) {}

  bool discard_some() override { return items.discard_some(); }
  std::string_view encoding_name() const override { return is_within_limits ? "listpack" : "quicklist"; }

  void copy_to(ValueCell& cell) const override {
    Big& copy = make<Big>(cell.context());
    copy.append_all(ListView(items));
    copy.is_within_limits = is_within_limits;
    copy.place_in(cell, Encoding::List);
  }

  void append_all(const ListView& list) {
    list.for_each({0, list.size()}, Direction::Forwards,
                  [&](std::string_view item) { items.insert(items.size(), {item}); });
  }

  // As in Redis, a list counts as packed again once it has shrunk to half the limit.
  void review_limits(const ValueSettings& settings) {
    const std::size_t margin = is_within_limits ? 1 : 2;
    is_within_limits = fits_one_node(settings, margin * items.size(), margin * account.bytes() * 7 / 8);
  }

  Tree items{account, kListTraits};
};

ListView List::view(Value value) {
  return value.encoding == Encoding::List ? ListView(Collection::in<Big>(value).items) : ListView(Packed(value));
}

List::Big* List::big_to_take(std::string_view item) {
  const Value value = cell_.value();
  if (value.encoding == Encoding::List) return &Collection::in<Big>(value);
  const std::size_t items = Packed(value).size() + 1;
  const std::size_t bytes = value.payload.size() + item.size();
  if (items <= kMostPackedItems && bytes <= kMostPackedListBytes &&
      fits_one_node(cell_.context().settings, items, bytes)) {
    return nullptr;
  }
  Big& big = Collection::make<Big>(cell_.context());
  big.append_all(view(value));
  big.place_in(cell_, Encoding::List);
  return &big;
}

void List::insert(std::size_t index, std::string_view item) {
  cell_.will_change();
  if (Big* big = big_to_take(item)) {
    big->items.insert(index, {item});
    if (big->is_within_limits) big->review_limits(cell_.context().settings);
  } else {
    const Packed packed(cell_.value());
    packed.insert(cell_, packed.at(index), {item});
  }
}

void List::replace(std::size_t index, std::string_view item) {
  cell_.will_change();
  if (Big* big = big_to_take(item)) {
    Tree::Cursor at = big->items.at(index);
    big->items.replace(at, {item});
    big->review_limits(cell_.context().settings);
  } else {
    const Packed packed(cell_.value());
    packed.replace(cell_, packed.at(index), {item});
  }
}

void List::erase(IndexRange range) {
  cell_.will_change();
  if (const Value value = cell_.value(); value.encoding == Encoding::List) {
    Big& big = Collection::in<Big>(value);
    big.items.erase(range.first, range.count);
    big.review_limits(cell_.context().settings);
  } else if (range.count > 0) {
    const Packed packed(value);
    packed.erase(cell_, packed.at(range.first), range.count);
  }
}

}  // namespace winnow
