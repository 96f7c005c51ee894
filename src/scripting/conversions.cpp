#include "winnow/scripting/conversions.h"

#include "winnow/scripting/interpreter.h"

namespace winnow {
namespace {

void push_verbatim(lua_State* state, std::string_view bytes) {
  constexpr std::size_t kFormatSize = 3;
  lua::push(state, bytes.substr(0, kFormatSize));
  lua::wrap_in_table(state, "format");
  lua::push(state, bytes.substr(kFormatSize + 1));
  lua_setfield(state, -2, "string");
  lua::wrap_in_table(state, "verbatim_string");
}

void push_elements(lua_State* state, char marker, int count, std::string_view& bytes) {
  luaL_checkstack(state, 4, "in a reply");
  lua_createtable(state, marker == '*' ? count : 0, marker == '*' ? 0 : count);
  for (int index = 1; index <= count; ++index) {
    push_reply(state, bytes);
    if (marker == '*') {
      lua_rawseti(state, -2, index);
      continue;
    }
    if (marker == '%') push_reply(state, bytes);
    else lua_pushboolean(state, 1);
    lua_rawset(state, -3);
  }
  if (marker != '*') lua::wrap_in_table(state, marker == '%' ? "map" : "set");
}

class ResultWriter {
 public:
  ResultWriter(lua_State* state, Client& client, Protocol protocol)
      : state_(state), output_(client.output), start_(output_.size()), reply_(client.reply()), protocol_(protocol) {}

  // Pops the value.
  void write(int depth) {
    const int type = lua_type(state_, -1);
    const bool is_true = lua_toboolean(state_, -1) != 0;
    if (type == LUA_TSTRING) reply_.bulk(lua::text_at(state_, -1));
    else if (type == LUA_TNUMBER) reply_.integer(lua::truncated(lua_tonumber(state_, -1)));
    else if (type == LUA_TBOOLEAN && protocol_ == Protocol::Resp3) reply_.truth(is_true);
    else if (type == LUA_TBOOLEAN && is_true) reply_.integer(1);
    else if (type == LUA_TTABLE) write_table(depth + 1);
    else reply_.null();
    lua_pop(state_, 1);
  }

 private:
  // If the table on top has such a field, pushes it.
  bool has_field(std::string_view name, int type) {
    if (lua::push_raw_field(state_, name) == type) return true;
    lua_pop(state_, 1);
    return false;
  }

  bool has_only_array_part() {
    const std::size_t length = lua_objlen(state_, -1);
    if (length == 0 || length > 8) return false;
    return lua::array_shape(state_).has_value();
  }

  // Tables that hold one another would make a reply without end.
  void write_table(int depth) {
    constexpr int kDeepest = 1000;
    Interpreter::of(state_).check_size(state_, output_.size() - start_);
    if (depth > kDeepest || lua_checkstack(state_, 8) == 0) {
      reply_.error("ERR reached lua stack limit");
    } else if (!has_only_array_part() && write_special(depth)) {
      lua_pop(state_, 1);
    } else {
      reply_.counted_array([&] { return write_items(depth); });
    }
  }

  std::size_t write_items(int depth) {
    for (int index = 1;; ++index) {
      lua_rawgeti(state_, -1, index);
      if (lua_isnil(state_, -1)) {
        lua_pop(state_, 1);
        return static_cast<std::size_t>(index - 1);
      }
      write(depth);
      if (index % 64 == 0) Interpreter::of(state_).check_size(state_, output_.size() - start_);
    }
  }

  // If it returns true, the field that decided is left on top.
  bool write_special(int depth) {
    if (has_field("err", LUA_TSTRING)) reply_.error(lua::text_at(state_, -1));
    else if (has_field("ok", LUA_TSTRING)) reply_.simple(lua::text_at(state_, -1));
    else if (has_field("double", LUA_TNUMBER)) reply_.real(lua_tonumber(state_, -1));
    else if (has_field("big_number", LUA_TSTRING)) reply_.big_number(lua::text_at(state_, -1));
    else if (has_field("verbatim_string", LUA_TTABLE)) write_verbatim();
    else if (has_field("map", LUA_TTABLE))
      reply_.counted([&] { return write_pairs(depth, true); }, [&](std::size_t count) { reply_.map(count); });
    else if (has_field("set", LUA_TTABLE))
      reply_.counted([&] { return write_pairs(depth, false); }, [&](std::size_t count) { reply_.set(count); });
    else return false;
    return true;
  }

  void write_verbatim() {
    lua::push_raw_field(state_, "format");
    const std::string format = fmt::format("{:<3}", lua::text_at(state_, -1)).substr(0, 3);
    lua_pop(state_, 1);
    lua::push_raw_field(state_, "string");
    reply_.verbatim(lua::text_at(state_, -1), format);
    lua_pop(state_, 1);
  }

  std::size_t write_pairs(int depth, bool with_values) {
    std::size_t count = 0;
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; ++count) {
      lua_pushvalue(state_, -2);
      write(depth);
      with_values ? write(depth) : lua_pop(state_, 1);
      Interpreter::of(state_).check_size(state_, output_.size() - start_);
    }
    return count;
  }

  lua_State* state_;
  const ByteBuffer& output_;
  std::size_t start_;
  Reply reply_;
  Protocol protocol_;
};

}  // namespace

void push_reply(lua_State* state, std::string_view& bytes) {
  const char marker = bytes[0];
  std::size_t end = 1;
  while (bytes[end] != '\r') ++end;
  const std::string_view line = bytes.substr(1, end - 1);
  bytes.remove_prefix(end + 2);

  if (marker == '+' || marker == '-') {
    lua::push(state, line);
    lua::wrap_in_table(state, marker == '+' ? "ok" : "err");
  } else if (marker == ',') {
    lua_pushnumber(state, parse_double(line).value_or(0));
    lua::wrap_in_table(state, "double");
  } else if (marker == '_') {
    lua_pushnil(state);
  } else if (const std::int64_t number = parse_digits<std::int64_t>(line).value_or(0); marker == ':') {
    lua_pushnumber(state, static_cast<double>(number));
  } else if (number < 0) {
    lua_pushboolean(state, 0);
  } else if (marker == '$' || marker == '=') {
    const std::string_view text = bytes.substr(0, static_cast<std::size_t>(number));
    bytes.remove_prefix(text.size() + 2);
    marker == '$' ? lua::push(state, text) : push_verbatim(state, text);
  } else {
    push_elements(state, marker, static_cast<int>(std::min<std::int64_t>(number, INT32_MAX)), bytes);
  }
}

void write_result(lua_State* state, Client& client, Protocol protocol) {
  ResultWriter(state, client, protocol).write(0);
}

}  // namespace winnow
