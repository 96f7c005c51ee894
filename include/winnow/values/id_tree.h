#pragma once

#include "winnow/containers/tree.h"
#include "winnow/values/stream_id.h"

namespace winnow {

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
