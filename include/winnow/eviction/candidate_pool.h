#pragma once

#include <array>
#include <cstdint>

namespace winnow {

using Rank = std::int64_t;  // The lowest goes first.

// The best candidates for eviction that sampling has turned up. Among equal ranks, the earlier arrival goes first.
template <typename Candidate>
class CandidatePool {
 public:
  bool empty() const { return size_ == 0; }
  void clear() { size_ = 0; }
  bool wants(Rank rank) const { return size_ < pool_.size() || rank < pool_[0].rank; }

  // It must be wanted.
  void add(const Candidate& candidate) {
    std::size_t at = 0;
    if (size_ == pool_.size()) {
      for (; at + 1 < size_ && pool_[at + 1].rank > candidate.rank; ++at) pool_[at] = pool_[at + 1];
    } else {
      for (at = size_++; at > 0 && pool_[at - 1].rank <= candidate.rank; --at) pool_[at] = pool_[at - 1];
    }
    pool_[at] = candidate;
  }

  // Valid until the next add().
  const Candidate& take_best() { return pool_[--size_]; }

 private:
  std::array<Candidate, 16> pool_{};  // From the highest rank to the lowest.
  std::size_t size_ = 0;
};

}  // namespace winnow
