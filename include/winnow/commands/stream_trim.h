#pragma once

#include "winnow/commands/streams.h"

namespace winnow {

// What deleting an entry does about the groups that still have it pending.
enum class References : std::uint8_t { Kept, Deleted, Respected };
// Takes KEEPREF, DELREF or ACKED, unless one was given already.
bool accept_references(Args& args, std::optional<References>& references);
// Returns whether the entry may go.
bool settle_references(StreamData& stream, StreamId id, References references);

// The options of XADD and XTRIM that remove a stream's oldest entries.
class Trim {
 public:
  bool is_given() const { return most_entries_ || lowest_id_; }
  bool accept(Args& args);
  Status check(const Call& call, bool is_needed);
  // Returns how many entries went.
  std::size_t apply(const Call& call, WriteKey& key) const;

 private:
  void restate_with_references(const Call& call, const WriteKey& key, std::span<const StreamId> gone) const;

  std::optional<std::size_t> most_entries_;
  std::optional<StreamId> lowest_id_;
  bool is_rough_ = false;
  std::optional<std::int64_t> limit_;
  std::optional<References> references_;
};

}  // namespace winnow
