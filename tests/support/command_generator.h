#pragma once

#include <string>
#include <vector>

#include "winnow/base/random.h"
#include "winnow/commands/syntax.h"
#include "winnow/engine/command.h"

namespace winnow::test {

// That of WINNOW_SEED, for the tests against other servers, or 0.
std::uint64_t chosen_seed();

// Makes up requests from the commands' own syntax, over a few keys and a few values, so that they meet.
// Some are spoilt on purpose.
class CommandGenerator {
 public:
  CommandGenerator(std::uint64_t seed, std::string_view group, std::string_view excluded_names);

  std::vector<std::string> next();
  // Lets in numbers at the ends of their types.
  bool is_extreme = false;

 private:
  std::string pick(std::string_view choices);
  std::string value_for(const Argument& argument);
  std::string member();
  void append(const Argument& argument);
  void append_once(const Argument& argument);

  Random random_;
  std::string_view group_;
  std::vector<Command> own_;
  std::vector<Command> generic_;
  const Command* command_ = nullptr;
  std::vector<std::string> words_;
  std::size_t announced_ = 0;  // How many repeats a "num" argument has promised.
  std::uint64_t clock_ = 1;    // For stream ids.
};

}  // namespace winnow::test
