#pragma once

#include <optional>

#include "winnow/containers/table.h"
#include "winnow/containers/tree.h"
#include "winnow/values/value.h"

namespace winnow {

struct Scored {
  std::string_view member;
  double score = 0;

  static Scored in(const Record& record) {
    const char* bytes = record.second.data();
    const bool is_short = record.second.size() == sizeof(std::uint32_t);
    return {record.first,
            is_short ? std::bit_cast<double>(std::uint64_t{load<std::uint32_t>(bytes)} << 32) : load<double>(bytes)};
  }
  // A view of this object. Whole numbers up to two million take four bytes.
  Record record() const {
    const bool is_short = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(score)) == 0;
    return {member, bytes_of(score).substr(is_short ? sizeof(std::uint32_t) : 0)};
  }

  SortPrefix prefix() const;
  bool operator<(const Scored& other) const {
    return score < other.score || (score == other.score && member < other.member);
  }
};

// Where a new member is known to belong.
enum class Placement : std::uint8_t { Anywhere, Last };

// Distinct members in order of their scores, found by name too.
//
// Each member is stored once, in a tree. A table maps 32 bits of its hash to the id of its leaf, so a member costs the
// same few bytes whatever its length, and finding it or its rank compares no scores.
class ScoredSet final : private LeafObserver {
 public:
  // Where a member is. Any change to the set ends it.
  struct Found {
    Table::Place place;
    double score;
  };

  ScoredSet(Account& account, const ValueContext& context);

  std::size_t size() const { return order_.size(); }
  bool empty() const { return order_.empty(); }
  const Tree& order() const { return order_; }
  // Must not be empty.
  Scored front() const { return Scored::in(order_.at(0).record()); }

  std::optional<Found> find(std::string_view member) const;
  std::size_t rank_of(const Found& found, std::string_view member) const { return cursor_at(found, member).rank(); }

  // Members passed in must not be views into the set.
  void insert(const Scored& absent, Placement placement = Placement::Anywhere);
  void rescore(const Found& found, const Scored& item);
  void set(const Scored& item);
  bool erase(std::string_view member);
  void erase(std::size_t rank, std::size_t count);

  // See Table::scan(). A member may come twice.
  template <typename Visit>
  std::uint64_t scan(std::uint64_t cursor, std::size_t wanted, Visit visit) const {
    return index_.scan(cursor, wanted, [&](const Record& pointer) {
      for (const Record record : order_.leaf(leaf_in(pointer)).run(account_)) {
        if (bytes_of(print_of(record.first)) == pointer.first) visit(Scored::in(record));
      }
    });
  }

  // The cache misses of find() in order, for a caller with several lookups to make.
  const RunSlot& prefetch_slot(std::string_view member) const {
    return index_.prefetch_slot(bytes_of(print_of(member)));
  }
  std::optional<LeafId> likely_leaf(const RunSlot& bucket, std::string_view member) const;

  bool discard_some() { return index_.discard_some() || order_.discard_some(); }

 private:
  using Print = std::uint32_t;

  Print print_of(std::string_view member) const { return static_cast<Print>(hasher_(member)); }
  static LeafId leaf_in(const Record& pointer) {
    return load<std::uint32_t>(pointer.second.data()) | LeafId{load<std::uint16_t>(pointer.second.data() + 4)} << 32;
  }
  static std::string_view id_bytes(const LeafId& id) { return bytes_of(id).substr(0, kLeafIdBytes); }
  Tree::Cursor cursor_at(const Found& found, std::string_view member) const {
    return order_.at(leaf_in(found.place.record()), member);
  }
  Tree::Cursor place_for(const Scored& item) const;
  Table::Place pointer_to(Print print, LeafId leaf) const;
  void records_moved(Run records, LeafId from, LeafId to) override;

  Account& account_;
  const Hasher& hasher_;
  Table index_;
  Tree order_;
};

}  // namespace winnow
