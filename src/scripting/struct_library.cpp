// struct, which converts between Lua values and C structures, with the formats of Roberto Ierusalimschy's library.

#include <algorithm>

#include "winnow/base/numbers.h"
#include "winnow/scripting/interpreter.h"

namespace winnow {
namespace {

struct StructField {
  enum class Kind : std::uint8_t { Signed, Unsigned, Float, Double, Padding, Chars, Terminated };

  Kind kind;
  std::size_t size;
};

class StructFormat {
 public:
  explicit StructFormat(lua_State* state) : state_(state), rest_(lua::checked_text(state, 1)) {}

  // Moves `offset` on to where the field starts.
  std::optional<StructField> next(std::size_t& offset) {
    while (!rest_.empty()) {
      const char code = std::exchange(rest_, rest_.substr(1))[0];
      if (code == '<' || code == '>') {
        is_big_endian_ = code == '>';
      } else if (code == '!') {
        alignment_ = take_number(sizeof(double));
        if (!std::has_single_bit(alignment_))
          lua::raise(state_, fmt::format("alignment {} is not a power of 2", alignment_));
      } else if (code != ' ') {
        const StructField field = field_for(code);
        const std::size_t unit =
            field.kind == StructField::Kind::Chars ? 1 : std::clamp<std::size_t>(field.size, 1, alignment_);
        offset += (unit - (offset & (unit - 1))) & (unit - 1);
        return field;
      }
    }
    return std::nullopt;
  }

  // Between the machine's order and the format's.
  std::string reordered(std::string_view bytes) const {
    return is_big_endian_ ? std::string(bytes.rbegin(), bytes.rend()) : std::string(bytes);
  }

 private:
  std::size_t take_number(std::size_t otherwise) {
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    if (digits.empty()) return otherwise;
    rest_.remove_prefix(digits.size());
    const std::optional<std::int32_t> number = parse_digits<std::int32_t>(digits);
    if (!number) lua::raise(state_, "integral size overflow");
    return static_cast<std::size_t>(*number);
  }

  StructField field_for(char code) {
    using enum StructField::Kind;
    constexpr std::size_t kWidestInteger = 32;
    const StructField::Kind integer = code >= 'a' ? Signed : Unsigned;
    switch (code) {
      case 'b':
      case 'B': return {integer, 1};
      case 'h':
      case 'H': return {integer, 2};
      case 'l':
      case 'L':
      case 'T': return {integer, 8};
      case 'i':
      case 'I': {
        const std::size_t size = take_number(4);
        if (size > kWidestInteger)
          lua::raise(state_, fmt::format("integral size {} is larger than limit of {}", size, kWidestInteger));
        return {integer, size};
      }
      case 'f': return {Float, sizeof(float)};
      case 'd': return {Double, sizeof(double)};
      case 'x': return {Padding, 1};
      case 'c': return {Chars, take_number(1)};
      case 's': return {Terminated, 0};
      default: lua::raise(state_, fmt::format("bad argument #1 (invalid format option '{}')", code));
    }
  }

  lua_State* state_;
  std::string_view rest_;
  bool is_big_endian_ = false;
  std::size_t alignment_ = 1;
};

std::string little_endian_bytes(const StructField& field, double number) {
  if (field.kind == StructField::Kind::Float) return std::string(bytes_of(static_cast<float>(number)));
  if (field.kind == StructField::Kind::Double) return std::string(bytes_of(number));
  std::string bytes(bytes_of(lua::truncated(number >= 0x1p63 ? number - 0x1p64 : number)));
  bytes.resize(field.size);
  return bytes;
}

double number_in(const StructField& field, std::string bytes) {
  if (field.kind == StructField::Kind::Float) return load<float>(bytes.data());
  if (field.kind == StructField::Kind::Double) return load<double>(bytes.data());
  const bool is_signed = field.kind == StructField::Kind::Signed;
  bytes.resize(sizeof(std::int64_t),
               is_signed && !bytes.empty() && static_cast<signed char>(bytes.back()) < 0 ? '\xff' : '\0');
  return is_signed ? static_cast<double>(load<std::int64_t>(bytes.data()))
                   : static_cast<double>(load<std::uint64_t>(bytes.data()));
}

int pack_struct(lua_State* state) {
  StructFormat format(state);
  std::string bytes;
  int argument = 1;
  for (std::size_t offset = 0; const std::optional<StructField> field = format.next(offset); offset = bytes.size()) {
    bytes.resize(offset);
    if (field->kind == StructField::Kind::Padding) {
      bytes += '\0';
    } else if (field->kind >= StructField::Kind::Chars) {
      const std::string_view text = lua::checked_text(state, ++argument);
      if (text.size() < field->size) luaL_argerror(state, argument, "string too short");
      bytes += field->size == 0 ? text : text.substr(0, field->size);
      if (field->kind == StructField::Kind::Terminated) bytes += '\0';
    } else {
      bytes += format.reordered(little_endian_bytes(*field, luaL_checknumber(state, ++argument)));
    }
    Interpreter::of(state).check_size(state, bytes.size());
  }
  lua::push(state, bytes);
  return 1;
}

// "c0" takes its length from the value before it, which it replaces.
std::size_t size_to_unpack(lua_State* state, const StructField& field, std::string_view rest, bool has_value) {
  if (field.kind == StructField::Kind::Terminated) {
    const std::size_t end = rest.find('\0');
    if (end == std::string_view::npos) lua::raise(state, "unfinished string in data");
    return end + 1;
  }
  if (field.kind != StructField::Kind::Chars || field.size > 0) return field.size;
  if (!has_value || lua_isnumber(state, -1) == 0) lua::raise(state, "format 'c0' needs a previous size");
  const auto size = static_cast<std::size_t>(lua::truncated(lua_tonumber(state, -1)));
  lua_pop(state, 1);
  return size;
}

int unpack_struct(lua_State* state) {
  StructFormat format(state);
  const std::string_view bytes = lua::checked_text(state, 2);
  const std::int64_t start = lua::truncated(luaL_optnumber(state, 3, 1));
  if (start < 1) luaL_argerror(state, 3, "offset must be 1 or greater");
  lua_settop(state, 2);
  auto offset = static_cast<std::size_t>(start - 1);
  while (const std::optional<StructField> field = format.next(offset)) {
    const std::string_view rest = bytes.substr(std::min(offset, bytes.size()));
    const std::size_t size = size_to_unpack(state, *field, rest, lua_gettop(state) > 2);
    if (offset > bytes.size() || size > rest.size()) luaL_argerror(state, 2, "data string too short");
    luaL_checkstack(state, 2, "too many results");
    if (field->kind >= StructField::Kind::Chars)
      lua::push(state, rest.substr(0, field->kind == StructField::Kind::Chars ? size : size - 1));
    else if (field->kind != StructField::Kind::Padding)
      lua_pushnumber(state, number_in(*field, format.reordered(rest.substr(0, size))));
    offset += size;
  }
  lua_pushnumber(state, static_cast<double>(offset + 1));
  return lua_gettop(state) - 2;
}

int measure_struct(lua_State* state) {
  StructFormat format(state);
  std::size_t offset = 0;
  while (const std::optional<StructField> field = format.next(offset)) {
    if (field->size == 0 && field->kind >= StructField::Kind::Chars)
      luaL_argerror(state, 1, "options 'c0' and 's' have no fixed size");
    offset += field->size;
  }
  lua_pushnumber(state, static_cast<double>(offset));
  return 1;
}

}  // namespace

void push_struct_library(lua_State* state) {
  lua_newtable(state);
  lua::add_functions(state, {{"pack", pack_struct}, {"unpack", unpack_struct}, {"size", measure_struct}});
}

}  // namespace winnow
