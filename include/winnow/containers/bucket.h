#pragma once

#include <bit>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "winnow/base/bytes.h"
#include "winnow/memory/heap.h"

namespace winnow {

// Some of a bucket's slots, to be iterated in order.
class SlotSet {
 public:
  explicit SlotSet(unsigned bits) : bits_(bits) {}

  bool empty() const { return bits_ == 0; }
  unsigned size() const { return static_cast<unsigned>(std::popcount(bits_)); }

  SlotSet begin() const { return *this; }
  static SlotSet end() { return SlotSet(0); }
  unsigned operator*() const { return static_cast<unsigned>(std::countr_zero(bits_)); }
  void operator++() { bits_ &= bits_ - 1; }
  bool operator==(const SlotSet&) const = default;

 private:
  unsigned bits_;
};

// One cache line of a Dict: ten references to heap blocks, each with a byte of its hash as a tag.
// All zeros is an empty bucket.
class alignas(kCacheLine) Bucket {
 public:
  static constexpr unsigned kSlots = 10;
  using Tag = std::uint8_t;

  static Tag tag_of(std::uint64_t hash) {
    const auto tag = static_cast<Tag>(hash);
    return tag == kEmpty ? 1 : tag;
  }

  SlotSet matching(Tag tag) const { return SlotSet(match_bits(tag)); }
  SlotSet vacant() const { return matching(kEmpty); }
  SlotSet occupied() const { return SlotSet(match_bits(kEmpty) ^ kAllSlots); }

  BlockRef ref(unsigned slot) const { return load<std::uint64_t>(bytes_ + ref_offset(slot)) & kBlockRefMask; }
  void set_ref(unsigned slot, BlockRef ref) { std::memcpy(bytes_ + ref_offset(slot), &ref, kRefBytes); }
  void fill(unsigned slot, Tag tag, BlockRef ref) {
    bytes_[slot] = tag;
    set_ref(slot, ref);
  }
  void vacate(unsigned slot) { bytes_[slot] = kEmpty; }

  // Items that found this bucket full and went on to a later one are counted, in eight groups by tag,
  // so that a search for a missing item nearly always ends at its first bucket. A full count stays full.
  bool any_passed() const { return passed() != 0; }
  bool may_have_passed(Tag tag) const { return passed_in_group(tag) != 0; }
  void add_passed(Tag tag) {
    if (passed_in_group(tag) != kFullCount) store(bytes_ + kCountsOffset, passed() + (1U << group_shift(tag)));
  }
  void remove_passed(Tag tag) {
    if (passed_in_group(tag) != kFullCount) store(bytes_ + kCountsOffset, passed() - (1U << group_shift(tag)));
  }

  // What matching() computes on machines without SSE2.
  unsigned match_bits_portably(Tag tag) const {
    constexpr std::uint64_t kEveryByte = 0x0101010101010101;
    constexpr std::uint64_t kLowBits = 0x7f * kEveryByte;
    const auto match_eight = [&](const std::uint8_t* tags) {
      const std::uint64_t difference = load<std::uint64_t>(tags) ^ (tag * kEveryByte);
      const std::uint64_t zero_bytes = ~(((difference & kLowBits) + kLowBits) | difference | kLowBits);
      return static_cast<unsigned>(((zero_bytes >> 7) * 0x0102040810204080) >> 56);
    };
    return (match_eight(bytes_) | match_eight(bytes_ + 8) << 8) & kAllSlots;
  }

 private:
  static constexpr Tag kEmpty = 0;
  static constexpr unsigned kAllSlots = (1U << kSlots) - 1;
  static constexpr unsigned kRefBytes = kBlockRefBits / 8;
  static constexpr unsigned kCountsOffset = kSlots + kSlots * kRefBytes;
  static constexpr unsigned kFullCount = 15;

  static unsigned ref_offset(unsigned slot) { return kSlots + slot * kRefBytes; }
  static unsigned group_shift(Tag tag) { return (tag & 7U) * 4; }
  std::uint32_t passed() const { return load<std::uint32_t>(bytes_ + kCountsOffset); }
  unsigned passed_in_group(Tag tag) const { return (passed() >> group_shift(tag)) & kFullCount; }

  unsigned match_bits(Tag tag) const {
#ifdef __SSE2__
    const __m128i tags = _mm_load_si128(reinterpret_cast<const __m128i*>(bytes_));
    const __m128i equal = _mm_cmpeq_epi8(tags, _mm_set1_epi32(static_cast<int>(tag * 0x01010101U)));
    return static_cast<unsigned>(_mm_movemask_epi8(equal)) & kAllSlots;
#else
    return match_bits_portably(tag);
#endif
  }

  // Ten tags, ten 5-byte references, eight 4-bit counts.
  std::uint8_t bytes_[kCacheLine] = {};
};

}  // namespace winnow
