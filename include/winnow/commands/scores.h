// What the files of sorted set and geo commands share.
#pragma once

#include "winnow/engine/call.h"
#include "winnow/values/sorted_set.h"

namespace winnow {

// Writes members, with their scores if those are wanted.
class ScoredWriter {
 public:
  ScoredWriter(Reply reply, bool with_scores, std::size_t count) : reply_(reply), with_scores_(with_scores) {
    with_scores ? reply.pairs(count) : reply.array(count);
  }

  void operator()(const Scored& item) {
    if (with_scores_) reply_.pair();
    reply_.bulk(item.member);
    if (with_scores_) reply_.real(item.score);
  }

 private:
  Reply reply_;
  bool with_scores_;
};

struct AddOptions {
  bool only_new = false;
  bool only_existing = false;
  bool only_higher = false;
  bool only_lower = false;
  bool counts_changed = false;
  bool increments = false;
};

// ZADD to the command's first key, after parsing. Every `step`th word of `members` has the next of `scores`.
Status add_scored(Call& call, const AddOptions& options, Words members, std::size_t step,
                  std::span<const double> scores);

}  // namespace winnow
