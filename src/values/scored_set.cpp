#include "winnow/values/scored_set.h"

namespace winnow {
namespace {

constexpr Tree::Traits kScoredTraits{640, [](const Record& record) { return Scored::in(record).prefix(); }};

}  // namespace

SortPrefix Scored::prefix() const {
  // Adding zero turns -0 into 0. Flipping bits makes the order of the doubles that of unsigned numbers.
  const auto bits = std::bit_cast<std::uint64_t>(score + 0.0);
  const std::uint64_t sign = std::uint64_t{1} << 63;
  std::array<std::uint64_t, 2> start{};
  copy_bytes(reinterpret_cast<char*>(start.data()), member.substr(0, sizeof start));
  return {(bits & sign) != 0 ? ~bits : bits | sign, Uint128{std::byteswap(start[0])} << 64 | std::byteswap(start[1])};
}

ScoredSet::ScoredSet(Account& account, const ValueContext& context)
    : account_(account),
      hasher_(context.hasher),
      index_(account, context.hasher, context.salts.next()),
      order_(account, kScoredTraits, this) {}

std::optional<ScoredSet::Found> ScoredSet::find(std::string_view member) const {
  const Print print = print_of(member);
  for (Table::Place place = index_.find(bytes_of(print)); place.found; place = index_.find_next(place)) {
    const RunSlot& leaf = order_.leaf(leaf_in(place.record()));
    leaf.prefetch_run(account_);
    const Run run = leaf.run(account_);
    if (const Run::Iterator at = run.find(member); at != run.end()) return Found{place, Scored::in(*at).score};
  }
  return std::nullopt;
}

std::optional<LeafId> ScoredSet::likely_leaf(const RunSlot& bucket, std::string_view member) const {
  const Run run = bucket.run(account_);
  const Run::Iterator at = run.find(bytes_of(print_of(member)));
  return at == run.end() ? std::nullopt : std::optional(leaf_in(*at));
}

Tree::Cursor ScoredSet::place_for(const Scored& item) const {
  return order_.seek(item.prefix(), [&](const Record& record) { return Scored::in(record) < item; });
}

// The pointer comes first, since the insertion may split the leaf and report the member as moved.
void ScoredSet::insert(const Scored& absent, Placement placement) {
  Tree::Cursor cursor = placement == Placement::Last ? order_.at(size()) : place_for(absent);
  const Print print = print_of(absent.member);
  const LeafId leaf = cursor.leaf_id();
  index_.add({bytes_of(print), id_bytes(leaf)});
  order_.insert(cursor, absent.record());
}

// Moved records only have their pointers overwritten, so `found.place` lasts. Meanwhile it names no leaf, lest it be
// taken for that of another member with the same print.
void ScoredSet::rescore(const Found& found, const Scored& item) {
  const Tree::Cursor old = cursor_at(found, item.member);
  Table::overwrite(found.place, id_bytes(~LeafId{0}));
  order_.erase(old);
  Tree::Cursor cursor = place_for(item);
  Table::overwrite(found.place, id_bytes(cursor.leaf_id()));
  order_.insert(cursor, item.record());
}

void ScoredSet::set(const Scored& item) {
  if (const std::optional<Found> found = find(item.member)) rescore(*found, item);
  else insert(item);
}

bool ScoredSet::erase(std::string_view member) {
  const std::optional<Found> found = find(member);
  if (!found) return false;
  const Tree::Cursor cursor = cursor_at(*found, member);
  index_.erase(found->place);
  order_.erase(cursor);
  return true;
}

void ScoredSet::erase(std::size_t rank, std::size_t count) {
  for (; count > 0; --count) {
    const Tree::Cursor cursor = order_.at(rank);
    index_.erase(pointer_to(print_of(cursor.record().first), cursor.leaf_id()));
    order_.erase(cursor);
  }
}

// Pointers with the same print and leaf are interchangeable.
Table::Place ScoredSet::pointer_to(Print print, LeafId leaf) const {
  Table::Place place = index_.find(bytes_of(print));
  while (leaf_in(place.record()) != leaf) place = index_.find_next(place);
  return place;
}

void ScoredSet::records_moved(Run records, LeafId from, LeafId to) {
  std::array<Print, RunSlot::kMostRecords> prints;
  std::array<const RunSlot*, RunSlot::kMostRecords> buckets;
  std::size_t count = 0;
  for (const Record record : records) {
    prints[count] = print_of(record.first);
    buckets[count] = &index_.prefetch_slot(bytes_of(prints[count]));
    ++count;
  }
  for (std::size_t i = 0; i < count; ++i) buckets[i]->prefetch_run(account_);
  for (std::size_t i = 0; i < count; ++i) Table::overwrite(pointer_to(prints[i], from), id_bytes(to));
}

}  // namespace winnow
