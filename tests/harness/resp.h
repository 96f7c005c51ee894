#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace winnow::harness {

// A reply in RESP2 or RESP3 with nothing glossed over, since lenient clients hide errors.
struct Resp {
  char marker = 0;
  bool is_null = false;  // "$-1" or "*-1".
  std::string bytes;
  std::vector<Resp> items;  // A map's keys and values alternate.

  // Takes one reply from the front of `input`, unless it is incomplete. Throws if it is malformed.
  static std::optional<Resp> read(std::string_view& input);

  // One line that keeps every difference: OK, -ERR text, 7, "bulk", nil, *nil, _, ,1.5, [a b], ~[a], >[a], %[k v].
  std::string text() const;
  // The bytes of each item.
  std::vector<std::string> strings() const;
  // The item after the one that holds `name`.
  const Resp& field(std::string_view name) const;
};

// An array of bulk strings.
std::string encode_request(const std::vector<std::string>& words);

}  // namespace winnow::harness
