#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace winnow {

// One argument of a command, in the terms of COMMAND DOCS.
struct Argument {
  std::string name;
  std::string_view type;
  std::string_view token;  // The word that announces it, if any.
  bool optional = false;
  bool multiple = false;
  bool repeats_token = false;
  std::vector<Argument> parts;  // Of a "oneof" or a "block".
};

// Reads a Command's `syntax`.
std::vector<Argument> parse_syntax(std::string_view syntax);

}  // namespace winnow
