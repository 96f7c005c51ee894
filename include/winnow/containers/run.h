#pragma once

#include <string_view>

#include "winnow/memory/account.h"

namespace winnow {

// One element of any collection: a field and its value, a member and its score, or an item and nothing.
struct Record {
  std::string_view first;
  std::string_view second;
};

// Records packed end to end. Each is a code for each of its two parts and then their bodies:
//
//   code below 128   the body is the part, of that length
//   kLong            the body is a 4-byte length and the part
//   kOutside         the body is a 4-byte length and the address of a slot that holds the part's own block
//
// With both codes in front, stepping over a record takes one load. A Run is only a view.
class Run {
 public:
  // Trees and tables keep longer parts outside, so that editing a neighbour does not copy them.
  static constexpr std::size_t kLongestInside = 1024;

  class Iterator {
   public:
    Iterator(const char* at, const Heap* heap) : at_(at), heap_(heap) {}

    Record operator*() const {
      if (!is_short()) [[unlikely]]
        return read_long();
      return {{at_ + 2, code(0)}, {at_ + 2 + code(0), code(1)}};
    }
    Iterator& operator++() {
      at_ += size();
      return *this;
    }
    bool operator==(const Iterator& other) const { return at_ == other.at_; }

    // Reads no part that is outside unless `name` is as long as one.
    bool is_named(std::string_view name) const {
      if (name.size() >= kLong) [[unlikely]]
        return code(0) >= kLong && read_long().first == name;
      return code(0) == name.size() && ends_like(name) && same_bytes({at_ + 2, name.size()}, name);
    }

    const char* address() const { return at_; }
    std::size_t size() const { return is_short() ? 2 + code(0) + code(1) : long_size(); }
    bool is_short() const { return (load<std::uint16_t>(at_) & 0x8080) == 0; }
    // Frees the parts that are outside.
    void release(Account& account) const {
      if (!is_short()) [[unlikely]]
        release_long(account);
    }

   private:
    std::size_t code(int part) const { return static_cast<std::uint8_t>(at_[part]); }
    // Names mostly differ near their ends. `name` is as long as the first part.
    bool ends_like(std::string_view name) const {
      const char* end = at_ + 2 + name.size();
      if (name.size() >= 8) return load<std::uint64_t>(end - 8) == load<std::uint64_t>(name.end() - 8);
      return name.empty() || end[-1] == name.back();
    }
    Record read_long() const;
    std::size_t long_size() const;
    void release_long(Account& account) const;

    const char* at_;
    const Heap* heap_;
  };

  // Without a heap, no part may be outside.
  explicit Run(std::string_view bytes = {}, const Heap* heap = nullptr) : bytes_(bytes), heap_(heap) {}

  std::string_view bytes() const { return bytes_; }
  Iterator begin() const { return at_offset(0); }
  Iterator end() const { return at_offset(bytes_.size()); }
  Iterator at_offset(std::size_t offset) const { return {bytes_.data() + offset, heap_}; }
  std::size_t offset_of(Iterator at) const { return static_cast<std::size_t>(at.address() - bytes_.data()); }

  static Iterator advanced(Iterator at, std::size_t records) {
    while (records-- > 0) ++at;
    return at;
  }

  // The first record from `at` on whose first part is `name`, or end().
  Iterator find(std::string_view name, Iterator at) const {
    const Iterator stop = end();
    while (at != stop && !at.is_named(name)) ++at;
    return at;
  }
  Iterator find(std::string_view name) const { return find(name, begin()); }

  // Calls visit(Record) for the first `count` records, from last to first. Returns false once that does.
  template <std::size_t MostRecords, typename Visit>
  bool visit_backwards(std::size_t count, Visit& visit) const {
    std::array<std::uint16_t, MostRecords> offsets;
    Iterator at = begin();
    for (std::size_t i = 0; i < count; ++i, ++at) offsets[i] = static_cast<std::uint16_t>(offset_of(at));
    while (count > 0) {
      if (!visit(*at_offset(offsets[--count]))) return false;
    }
    return true;
  }

  // With an account, long parts go outside.
  static std::size_t size_of(const Record& record, const Account* account) {
    if ((record.first.size() | record.second.size()) < kLong) [[likely]]
      return 2 + record.first.size() + record.second.size();
    return 2 + body_size(record.first, account) + body_size(record.second, account);
  }
  static void write(char* to, const Record& record, Account* account) {
    if ((record.first.size() | record.second.size()) >= kLong) [[unlikely]] {
      write_part(to[1], write_part(to[0], to + 2, record.first, account), record.second, account);
      return;
    }
    to[0] = static_cast<char>(record.first.size());
    to[1] = static_cast<char>(record.second.size());
    copy_bytes(copy_bytes(to + 2, record.first), record.second);
  }

 private:
  static constexpr std::size_t kLong = 128;
  static constexpr std::size_t kOutside = 129;

  static std::size_t body_size(std::string_view part, const Account* account);
  static char* write_part(char& code, char* to, std::string_view part, Account* account);

  std::string_view bytes_;
  const Heap* heap_;
};

// A run in a held block of its own: a bucket of a table or a leaf of a tree. Its slot also holds its length
// and its number of records, so both are known without touching the block. Zero is an empty one.
class RunSlot {
 public:
  static constexpr std::size_t kMostRecords = 255;

  std::size_t size() const { return (slot_ >> kBlockRefBits) & 0xffff; }
  std::size_t count() const { return slot_ >> (kBlockRefBits + 16); }
  Run run(const Account& account) const { return Run({account.contents(slot_), size()}, &account.heap()); }

  void prefetch_run(const Account& account) const {
    constexpr std::size_t kMostPrefetched = 12 * kCacheLine;
    prefetch_lines({account.contents(slot_), std::min(size(), kMostPrefetched)});
  }

  // Replaces `removed` bytes at `offset` with a gap of `added`, which it returns. `holder` is this slot or
  // one before it in the same array.
  char* splice(Account& account, const RunSlot* holder, std::size_t offset, std::size_t removed, std::size_t added,
               std::size_t new_count);
  void append(Account& account, const RunSlot* holder, std::string_view records, std::size_t added_count) {
    copy_bytes(splice(account, holder, size(), 0, records.size(), count() + added_count), records);
  }
  // Frees the block but not the parts outside it.
  void release_block(Account& account);
  void release_all(Account& account);
  void set_holder(const Account& account, const RunSlot* holder) const {
    if (size() > 0) account.set_holder(slot_, &holder->slot_);
  }

 private:
  Slot slot_ = 0;
};

}  // namespace winnow
