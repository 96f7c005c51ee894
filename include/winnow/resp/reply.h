#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "winnow/base/byte_buffer.h"
#include "winnow/base/long_copies.h"
#include "winnow/base/numbers.h"
#include "winnow/base/status.h"

namespace winnow {

enum class Protocol : std::uint8_t { Resp2 = 2, Resp3 = 3 };

// Writes replies straight into an output buffer. Handlers say what a value is; the differences
// between RESP2 and RESP3 are all in here.
class Reply {
 public:
  Reply(ByteBuffer& output, Protocol protocol) : output_(output), resp3_(protocol == Protocol::Resp3) {}

  Done ok() { return raw("+OK\r\n"); }
  Done null() { return resp3_ ? raw("_\r\n") : raw("$-1\r\n"); }
  Done null_array() { return resp3_ ? raw("_\r\n") : raw("*-1\r\n"); }

  template <std::integral T>
  Done integer(T value) {
    return header(':', static_cast<std::int64_t>(value));
  }

  // Redis's commands answer yes and no with 1 and 0, in RESP3 too.
  Done boolean(bool value) { return raw(value ? ":1\r\n" : ":0\r\n"); }

  Done bulk(std::string_view text) {
    char* at = write_header(output_.reserve(kMaxHeader + text.size() + 2), '$', static_cast<std::int64_t>(text.size()));
    output_.commit(end_line(text.size() < kLongCopy ? copy_bytes(at, text) : copy_from_storage(at, text)));
    return {};
  }
  // For a text that is sent from elsewhere. Returns the offset in the output at which it belongs.
  std::size_t bulk_around(std::size_t text_size) {
    header('$', static_cast<std::int64_t>(text_size));
    const std::size_t place = output_.size();
    raw("\r\n");
    return place;
  }
  Done bulk_or_null(std::optional<std::string_view> text) { return text ? bulk(*text) : null(); }

  // In these two, line breaks become spaces, so no text can pose as another reply.
  Done simple(std::string_view text) { return line('+', text); }
  Done error(std::string_view message) { return line('-', message); }

  // A double that is already formatted.
  Done decimal(std::string_view digits) { return resp3_ ? line(',', digits) : bulk(digits); }
  Done real(double value) { return decimal(DoubleText(value).view()); }
  Done real_or_null(std::optional<double> value) { return value ? real(*value) : null(); }
  // Text for people to read.
  Done verbatim(std::string_view text, std::string_view format = "txt");
  // These two come only from scripts.
  Done truth(bool value) { return resp3_ ? raw(value ? "#t\r\n" : "#f\r\n") : boolean(value); }
  Done big_number(std::string_view digits);

  // Each is followed by its elements; a map by a key and a value for each pair.
  Done array(std::size_t size) { return header('*', static_cast<std::int64_t>(size)); }
  Done set(std::size_t size) { return header(resp3_ ? '~' : '*', static_cast<std::int64_t>(size)); }
  Done map(std::size_t pairs) { return resp3_ ? header('%', static_cast<std::int64_t>(pairs)) : array(2 * pairs); }

  Done push(std::size_t size) { return header(resp3_ ? '>' : '*', static_cast<std::int64_t>(size)); }

  // Pairs that RESP3 nests and RESP2 runs together. Each starts with pair().
  Done pairs(std::size_t count) { return array(resp3_ ? count : 2 * count); }
  Done pair() { return resp3_ ? array(2) : Done(); }
  // Pairs that are a map in RESP3 and nested in RESP2. Each starts with labelled().
  Done labelled_values(std::size_t count) { return resp3_ ? map(count) : array(count); }
  Done labelled(std::string_view label) {
    if (!resp3_) array(2);
    return bulk(label);
  }

  // For elements whose number shows only as they are written: write() returns it, and start(count) then writes
  // their header, which is moved in front of them.
  template <typename Write, typename Start>
  Done counted(Write write, Start start) {
    const std::size_t first = output_.size();
    const std::size_t count = write();
    const std::size_t header_start = output_.size();
    start(count);
    move_to(first, header_start);
    return {};
  }
  template <typename Write>
  Done counted_array(Write write) {
    return counted(write, [&](std::size_t count) { array(count); });
  }

  template <typename Texts>
  Done bulks(const Texts& texts) {
    array(std::size(texts));
    for (const auto& text : texts) bulk(text);
    return {};
  }

  Done name_set(std::span<const std::string_view> names) {
    set(names.size());
    for (const std::string_view name : names) simple(name);
    return {};
  }

  // Writes the key of a map's pair: reply.field("id").integer(id).
  Reply& field(std::string_view name) {
    bulk(name);
    return *this;
  }

 private:
  static constexpr std::size_t kMaxHeader = 1 + kMaxIntegerDigits + 2;

  static char* end_line(char* at) { return copy_bytes(at, "\r\n"); }

  static char* write_header(char* at, char marker, std::int64_t number) {
    *at++ = marker;
    if (number >= 0 && number < 10) {
      *at++ = static_cast<char>('0' + number);
    } else if (number >= 10 && number < 100) {
      *at++ = static_cast<char>('0' + number / 10);
      *at++ = static_cast<char>('0' + number % 10);
    } else {
      at = write_integer(at, number);
    }
    return end_line(at);
  }

  Done raw(std::string_view bytes) {
    output_.append(bytes);
    return {};
  }
  Done header(char marker, std::int64_t number) {
    output_.commit(write_header(output_.reserve(kMaxHeader), marker, number));
    return {};
  }
  Done line(char marker, std::string_view text);
  void move_to(std::size_t place, std::size_t header_start);

  ByteBuffer& output_;
  bool resp3_;
};

}  // namespace winnow
