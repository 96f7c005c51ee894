// cjson, with the output and the options of Lua CJSON 2.1.

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <cmath>

#include "winnow/base/numbers.h"
#include "winnow/scripting/interpreter.h"

namespace winnow {
namespace {

class JsonEncoder {
 public:
  explicit JsonEncoder(lua_State* state) : state_(state), options_(Interpreter::of(state).json) {}

  // Pops the value.
  void write(int depth) {
    const int type = lua_type(state_, -1);
    if (type == LUA_TSTRING) write_string(lua::text_at(state_, -1));
    else if (type == LUA_TNUMBER) write_number(lua_tonumber(state_, -1));
    else if (type == LUA_TBOOLEAN) text += lua_toboolean(state_, -1) != 0 ? "true" : "false";
    else if (type == LUA_TNIL || type == LUA_TLIGHTUSERDATA) text += "null";
    else if (type == LUA_TTABLE) write_table(depth + 1);
    else refuse(type, "type not supported");
    lua_pop(state_, 1);
    Interpreter::of(state_).check_size(state_, text.size());
  }

  std::string text;

 private:
  [[noreturn]] void refuse(int type, std::string_view cause) const {
    lua::raise(state_, fmt::format("Cannot serialise {}: {}", lua_typename(state_, type), cause));
  }

  void write_string(std::string_view bytes) {
    constexpr std::string_view kEscaped = "\"\\/\b\f\n\r\t";
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    text += '"';
    for (const char c : bytes) {
      const bool is_control = static_cast<unsigned char>(c) < ' ' || c == '\x7f';
      if (!is_control && c != '"' && c != '\\' && c != '/') text += c;
      else if (const std::size_t known = kEscaped.find(c); known != std::string_view::npos)
        text += {'\\', kLetters[known]};
      else text += fmt::format("\\u{:04x}", static_cast<int>(c));
    }
    text += '"';
  }

  void write_number(double number) {
    if (!std::isfinite(number) && options_.encodes_invalid_numbers == 0) refuse(LUA_TNUMBER, "must not be NaN or Inf");
    if (!std::isfinite(number) && options_.encodes_invalid_numbers == 2) text += "null";
    else
      fmt::format_to(std::back_inserter(text), "{:.{}g}", std::isnan(number) ? std::abs(number) : number,
                     options_.precision);
  }

  void write_table(int depth) {
    if (depth > options_.encode_depth || lua_checkstack(state_, 4) == 0)
      lua::raise(state_, fmt::format("Cannot serialise, excessive nesting ({})", depth));
    const std::optional<lua::ArrayShape> shape = lua::array_shape(state_);
    const bool is_sparse = shape && options_.sparse_ratio > 0 && shape->highest > options_.safe_length &&
                           shape->highest > static_cast<double>(shape->count) * options_.sparse_ratio;
    if (is_sparse && options_.converts_sparse_arrays == 0) refuse(LUA_TTABLE, "excessively sparse array");
    if (!shape || shape->count == 0 || is_sparse) {
      write_object(depth);
      return;
    }
    for (int index = 1; index <= shape->highest; ++index) {
      text += index == 1 ? '[' : ',';
      lua_rawgeti(state_, -1, index);
      write(depth);
    }
    text += ']';
  }

  void write_object(int depth) {
    text += '{';
    lua_pushnil(state_);
    for (bool is_first = true; lua_next(state_, -2) != 0; is_first = false) {
      if (!is_first) text += ',';
      if (const int type = lua_type(state_, -2); type == LUA_TSTRING) {
        write_string(lua::text_at(state_, -2));
      } else {
        if (type != LUA_TNUMBER) refuse(type, "table key must be a number or string");
        text += '"';
        write_number(lua_tonumber(state_, -2));
        text += '"';
      }
      text += ':';
      write(depth);
    }
    text += '}';
  }

  lua_State* state_;
  const JsonOptions& options_;
};

// Builds the value on Lua's stack from the parser's events, whose names are RapidJSON's.
// NOLINTBEGIN(readability-identifier-naming)
class JsonBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonBuilder> {
 public:
  explicit JsonBuilder(lua_State* state) : state_(state) {}

  bool Null() {
    lua_pushlightuserdata(state_, nullptr);
    return store();
  }
  bool Bool(bool value) {
    lua_pushboolean(state_, value ? 1 : 0);
    return store();
  }
  bool RawNumber(const char* digits, unsigned size, bool /*copy*/) {
    const double number = parse_double_leniently({digits, size}).value_or(NAN);
    lua_pushnumber(state_, number);
    return (std::isfinite(number) || Interpreter::of(state_).json.decodes_invalid_numbers != 0) && store();
  }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    lua::push(state_, {text, size});
    return true;
  }
  bool String(const char* text, unsigned size, bool copy) { return Key(text, size, copy) && store(); }
  bool StartObject() { return open(kInObject); }
  bool StartArray() { return open(0); }
  bool EndObject(unsigned /*count*/) {
    lengths_.pop_back();
    return store();
  }
  bool EndArray(unsigned count) { return EndObject(count); }

 private:
  static constexpr int kInObject = -1;

  bool open(int length) {
    lengths_.push_back(length);
    if (std::ssize(lengths_) > Interpreter::of(state_).json.decode_depth || lua_checkstack(state_, 4) == 0) {
      lua::raise(state_, fmt::format("Found too many nested data structures ({})", lengths_.size()));
    }
    lua_newtable(state_);
    return true;
  }

  bool store() {
    if (lengths_.empty()) return true;
    if (lengths_.back() == kInObject) lua_rawset(state_, -3);
    else lua_rawseti(state_, -2, ++lengths_.back());
    return true;
  }

  lua_State* state_;
  std::vector<int> lengths_;  // Of each open array.
};
// NOLINTEND(readability-identifier-naming)

int encode_json(lua_State* state) {
  if (lua_gettop(state) != 1) luaL_argerror(state, 1, "expected 1 argument");
  JsonEncoder encoder(state);
  encoder.write(0);
  lua::push(state, encoder.text);
  return 1;
}

int decode_json(lua_State* state) {
  if (lua_gettop(state) != 1) luaL_argerror(state, 1, "expected 1 argument");
  const std::string_view text = lua::checked_text(state, 1);
  rapidjson::MemoryStream input(text.data(), text.size());
  JsonBuilder builder(state);
  const rapidjson::ParseResult parsed =
      rapidjson::Reader().Parse<rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag>(input, builder);
  if (parsed && input.Tell() == text.size()) return 1;
  lua::raise(state, fmt::format("Expected value but found invalid token at character {}",
                                (parsed ? input.Tell() : parsed.Offset()) + 1));
}

// Each sets an option if the argument is given, and pushes its value.
int switch_option(lua_State* state, int argument, int& option, bool knows_null = false) {
  const char* const choices[] = {"off", "on", knows_null ? "null" : nullptr, nullptr};
  if (lua_isboolean(state, argument)) option = lua_toboolean(state, argument);
  else if (!lua_isnil(state, argument)) option = luaL_checkoption(state, argument, nullptr, choices);
  option == 2 ? lua::push(state, "null") : lua_pushboolean(state, option);
  return 1;
}

int number_option(lua_State* state, int argument, int& option, int least, int most) {
  const double wanted = luaL_optnumber(state, argument, option);
  if (wanted < least || std::isnan(wanted)) luaL_argerror(state, argument, "the integer is too small");
  option = static_cast<int>(std::min<double>(wanted, most));
  lua_pushinteger(state, option);
  return 1;
}

JsonOptions& options_to_set(lua_State* state) {
  lua_settop(state, 3);
  return Interpreter::of(state).json;
}

template <int JsonOptions::* Option>
int set_switch(lua_State* state) {
  return switch_option(state, 1, options_to_set(state).*Option, Option == &JsonOptions::encodes_invalid_numbers);
}

template <int JsonOptions::* Option>
int set_limit(lua_State* state) {
  return number_option(state, 1, options_to_set(state).*Option, 1, JsonOptions().*Option);
}

int set_sparse_arrays(lua_State* state) {
  JsonOptions& options = options_to_set(state);
  switch_option(state, 1, options.converts_sparse_arrays);
  number_option(state, 2, options.sparse_ratio, 0, INT32_MAX);
  number_option(state, 3, options.safe_length, 0, INT32_MAX);
  return 3;
}

int new_json_library(lua_State* state) {
  push_json_library(state);
  return 1;
}

}  // namespace

void push_json_library(lua_State* state) {
  lua_newtable(state);
  lua::add_functions(state, {
                                {"encode", encode_json},
                                {"decode", decode_json},
                                {"new", new_json_library},
                                {"encode_sparse_array", set_sparse_arrays},
                                {"encode_max_depth", set_limit<&JsonOptions::encode_depth>},
                                {"decode_max_depth", set_limit<&JsonOptions::decode_depth>},
                                {"encode_number_precision", set_limit<&JsonOptions::precision>},
                                {"encode_keep_buffer", set_switch<&JsonOptions::keeps_buffer>},
                                {"encode_invalid_numbers", set_switch<&JsonOptions::encodes_invalid_numbers>},
                                {"decode_invalid_numbers", set_switch<&JsonOptions::decodes_invalid_numbers>},
                            });
  lua_pushlightuserdata(state, nullptr);
  lua_setfield(state, -2, "null");
}

}  // namespace winnow
