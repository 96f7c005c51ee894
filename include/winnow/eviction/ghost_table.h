#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "winnow/base/hash.h"

namespace winnow {

// Remembers a few bits about evicted keys, three to a word, in two bytes for each resident key. It is approximate: a
// key may find another's ghost. Its pages come one by one, so that making room for them is never a big job.
class GhostTable {
 public:
  static constexpr unsigned kNoteBits = 11;
  using Note = std::uint32_t;

  std::size_t words() const { return words_; }
  std::size_t bytes() const { return pages_.size() * page_words() * sizeof(Word); }

  // Forgets everything.
  void reset(std::size_t words) {
    pages_ = decltype(pages_)();
    words_ = words;
    hand_ = 0;
  }
  void add_page_if_missing() {
    if (pages_.size() * kPageWords < words_) pages_.push_back(std::make_unique<Word[]>(page_words()));
  }

  void prefetch_place(HashCode hash) const {
    if (const Word* word = word_of(hash)) prefetch(word);
  }

  std::optional<Note> take(HashCode hash) {
    Word* word = word_of(hash);
    for (unsigned shift = 0; word != nullptr && shift < kEnd; shift += kGhostBits) {
      const Word ghost = *word >> shift & kGhostMask;
      if (ghost >> kNoteBits != fingerprint(hash)) continue;
      *word &= ~(kGhostMask << shift);
      return ghost & kNoteMask;
    }
    return std::nullopt;
  }

  // Takes an empty place, or else that of the ghost for which worth(Note) is least.
  template <typename Worth>
  void put(HashCode hash, Note note, Worth worth) {
    Word* word = word_of(hash);
    if (word == nullptr) return;
    unsigned chosen = 0;
    float least = 0;
    for (unsigned shift = 0; shift < kEnd; shift += kGhostBits) {
      const Word ghost = *word >> shift & kGhostMask;
      const float own = ghost == 0 ? -1 : worth(static_cast<Note>(ghost & kNoteMask));
      chosen = shift == 0 || own < least ? shift : chosen;
      least = shift == 0 ? own : std::min(least, own);
    }
    *word = (*word & ~(kGhostMask << chosen)) | (fingerprint(hash) << kNoteBits | note) << chosen;
  }

  // Moves a hand on by one word, and drops the ghosts there for which keeps(Note) is false.
  template <typename Keeps>
  void sweep_word(Keeps keeps) {
    hand_ = hand_ + 1 >= words_ ? 0 : hand_ + 1;
    Word* word = word_at(hand_);
    for (unsigned shift = 0; word != nullptr && shift < kEnd; shift += kGhostBits) {
      const Word ghost = *word >> shift & kGhostMask;
      if (ghost != 0 && !keeps(static_cast<Note>(ghost & kNoteMask))) *word &= ~(kGhostMask << shift);
    }
  }

 private:
  using Word = std::uint64_t;

  static constexpr unsigned kGhostBits = 21;
  static constexpr unsigned kEnd = 3 * kGhostBits;
  static constexpr Word kGhostMask = (Word{1} << kGhostBits) - 1;
  static constexpr Word kNoteMask = (Word{1} << kNoteBits) - 1;
  static constexpr std::size_t kPageWords = 512;

  // Never zero.
  static Word fingerprint(HashCode hash) { return std::max<Word>(hash >> 8 & (kGhostMask >> kNoteBits), 1); }
  std::size_t page_words() const { return std::min(words_, kPageWords); }
  Word* word_at(std::size_t index) const {
    return index / kPageWords < pages_.size() ? &pages_[index / kPageWords][index % kPageWords] : nullptr;
  }
  Word* word_of(HashCode hash) const { return word_at(multiply_high(hash * kGoldenRatio, words_)); }

  std::vector<std::unique_ptr<Word[]>> pages_;
  std::size_t words_ = 0;
  std::size_t hand_ = 0;
};

}  // namespace winnow
