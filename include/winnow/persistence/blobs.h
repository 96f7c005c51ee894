// The forms in which Redis packs a small collection into one RDB string.
#pragma once

#include <deque>
#include <vector>

#include "winnow/base/bytes.h"
#include "winnow/base/numbers.h"
#include "winnow/base/pinned.h"
#include "winnow/persistence/rdb_reader.h"

namespace winnow {

enum class BlobForm : std::uint8_t { Listpack, Ziplist, Zipmap, Intset };

// Takes one such string and gives its items in turn. Errors go to the reader.
class BlobReader : Pinned {
 public:
  BlobReader(RdbReader& outer, BlobForm form);

  bool done() const { return next_ == items_.size() || outer_.failed(); }
  std::size_t size_in_bytes() const { return size_in_bytes_; }

  // Valid while this object is.
  std::string_view text() { return outer_.require(!done(), "a packed value lacks an item") ? items_[next_++] : ""; }
  std::int64_t integer();

 private:
  void unpack_listed(RdbReader& blob, BlobForm form);
  void unpack_listpack_item(RdbReader& blob);
  void unpack_ziplist_item(RdbReader& blob);
  void unpack_zipmap(RdbReader& blob);
  void unpack_intset(RdbReader& blob);
  void add_integer(std::int64_t number) { items_.push_back(digits_.emplace_back(number).view()); }

  RdbReader& outer_;
  std::string decoded_;
  std::size_t size_in_bytes_ = 0;
  std::vector<std::string_view> items_;
  std::deque<IntegerText> digits_;
  std::size_t next_ = 0;
};

class ListpackWriter {
 public:
  void text(std::string_view text);
  void integer(std::int64_t number);
  void append(const ListpackWriter& other) {
    items_ += other.items_;
    count_ += other.count_;
  }

  std::string finish() const;

 private:
  void add(std::uint8_t first, std::string_view number, std::string_view text);

  std::string items_;
  std::size_t count_ = 0;
};

}  // namespace winnow
