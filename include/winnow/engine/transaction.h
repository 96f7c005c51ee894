#pragma once

#include <string>
#include <vector>

#include "winnow/base/byte_buffer.h"
#include "winnow/engine/command_table.h"

namespace winnow {

// Copies of the commands between MULTI and EXEC.
class Transaction {
 public:
  struct Step {
    KnownCommand* command;
    std::size_t first_word;
    std::size_t word_count;
  };

  void add(KnownCommand& command, Words words, Flag flags, std::size_t memory_needed) {
    steps_.push_back({&command, sizes_.size(), words.size()});
    for (const std::string_view word : words) {
      text_.append(word);
      sizes_.push_back(word.size());
    }
    flags_ = flags_ | flags;
    memory_needed_ += memory_needed;
  }

  void clear() {
    steps_.clear();
    sizes_.clear();
    text_.truncate(0);
    flags_ = Flag::None;
    memory_needed_ = 0;
    is_doomed = false;
  }

  const std::vector<Step>& steps() const { return steps_; }
  // The words of all steps, end to end.
  std::span<std::string_view> words() {
    views_.clear();
    const char* at = text_.view().data();
    for (const std::size_t size : sizes_) views_.emplace_back(std::exchange(at, at + size), size);
    return views_;
  }

  // Of all its commands together.
  Flag flags() const { return flags_; }
  std::size_t memory_needed() const { return memory_needed_; }
  std::size_t bytes() const {
    return text_.size() + sizes_.size() * sizeof(std::size_t) + steps_.size() * sizeof(Step);
  }

  // A command was refused instead of queued.
  bool is_doomed = false;

 private:
  std::vector<Step> steps_;
  std::vector<std::size_t> sizes_;
  std::vector<std::string_view> views_;
  ByteBuffer text_;
  Flag flags_ = Flag::None;
  std::size_t memory_needed_ = 0;
};

}  // namespace winnow
