#pragma once

#include <compare>
#include <limits>
#include <optional>

#include "winnow/base/numbers.h"
#include "winnow/containers/tree.h"

namespace winnow {

struct StreamId {
  static constexpr std::uint64_t kMost = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t time = 0;
  std::uint64_t sequence = 0;

  static constexpr StreamId last() { return {kMost, kMost}; }

  auto operator<=>(const StreamId&) const = default;
  bool is_zero() const { return *this == StreamId(); }

  std::optional<StreamId> next() const {
    if (*this == last()) return std::nullopt;
    return sequence == kMost ? StreamId{time + 1, 0} : StreamId{time, sequence + 1};
  }
  std::optional<StreamId> previous() const {
    if (is_zero()) return std::nullopt;
    return sequence == 0 ? StreamId{time - 1, kMost} : StreamId{time, sequence - 1};
  }
};

// "time-sequence", held without allocating.
class StreamIdText {
 public:
  explicit StreamIdText(StreamId id) {
    char* end = std::to_chars(text_, text_ + kMaxIntegerDigits, id.time).ptr;
    *end++ = '-';
    size_ = static_cast<std::size_t>(std::to_chars(end, end + kMaxIntegerDigits, id.sequence).ptr - text_);
  }
  std::string_view view() const { return {text_, size_}; }

 private:
  char text_[2 * kMaxIntegerDigits + 1];
  std::size_t size_;
};

// Bytes in order of their stream ids: a stream's entries, or those that are pending.
class IdTree {
 public:
  explicit IdTree(Account& account);

  std::size_t size() const { return tree_.size(); }
  bool empty() const { return tree_.empty(); }
  const Tree& tree() const { return tree_; }

  StreamId id_at(std::size_t rank) const { return id_in(tree_.at(rank).record()); }
  // Zero if there is none.
  StreamId last_id() const { return last_; }
  std::size_t count_below(StreamId id) const { return seek(id).rank(); }
  std::optional<std::string_view> find(StreamId id) const;

  // Call visit(StreamId, bytes) for those from `first` to `last`, until it returns false.
  template <typename Visit>
  void visit_forwards(StreamId first, StreamId last, Visit visit) const {
    tree_.visit_forwards(seek(first), [&](const Record& record) {
      const StreamId id = id_in(record);
      return id <= last && visit(id, record.second);
    });
  }
  template <typename Visit>
  void visit_backwards(StreamId first, StreamId last, Visit visit) const {
    const std::optional<StreamId> after = last.next();
    tree_.visit_backwards(after ? seek(*after) : tree_.at(size()), [&](const Record& record) {
      const StreamId id = id_in(record);
      return id >= first && visit(id, record.second);
    });
  }

  void put(StreamId id, std::string_view bytes);
  bool erase(StreamId id);
  void erase_first(std::size_t count) {
    tree_.erase(0, count);
    if (empty()) last_ = {};
  }
  bool discard_some() { return tree_.discard_some(); }

  static StreamId id_in(const Record& record) {
    if (record.first.size() == sizeof(StreamId)) return load<StreamId>(record.first.data());
    const auto bits = load<std::uint64_t>(record.first.data());
    return {bits >> kShortSequenceBits, bits & ((1U << kShortSequenceBits) - 1)};
  }

 private:
  // An id from the clock fits in 8 bytes.
  static constexpr unsigned kShortSequenceBits = 20;

  Tree::Cursor seek(StreamId id) const;

  Tree tree_;
  StreamId last_;
};

}  // namespace winnow
