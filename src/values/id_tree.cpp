#include "winnow/values/id_tree.h"

namespace winnow {
namespace {

SortPrefix prefix_of_id(StreamId id) { return {id.time, id.sequence}; }

constexpr Tree::Traits kIdTraits{2 * kKiB, [](const Record& record) { return prefix_of_id(IdTree::id_in(record)); }};

}  // namespace

IdTree::IdTree(Account& account) : tree_(account, kIdTraits) {}

Tree::Cursor IdTree::seek(StreamId id) const {
  if (id > last_) return tree_.at(size());
  return tree_.seek(prefix_of_id(id), [&](const Record& record) { return id_in(record) < id; });
}

std::optional<std::string_view> IdTree::find(StreamId id) const {
  const Tree::Cursor at = seek(id);
  if (at.at_end() || id_in(at.record()) != id) return std::nullopt;
  return at.record().second;
}

void IdTree::put(StreamId id, std::string_view bytes) {
  const bool is_short = id.time >> (64 - kShortSequenceBits) == 0 && id.sequence >> kShortSequenceBits == 0;
  const std::uint64_t bits = id.time << kShortSequenceBits | id.sequence;
  const Record record{is_short ? bytes_of(bits) : bytes_of(id), bytes};
  Tree::Cursor at = seek(id);
  if (!at.at_end() && id_in(at.record()) == id) tree_.replace(at, record);
  else tree_.insert(at, record);
  last_ = std::max(last_, id);
}

bool IdTree::erase(StreamId id) {
  const Tree::Cursor at = seek(id);
  if (at.at_end() || id_in(at.record()) != id) return false;
  tree_.erase(at);
  if (id == last_) last_ = empty() ? StreamId() : id_at(size() - 1);
  return true;
}

}  // namespace winnow
