#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "winnow/base/bytes.h"

namespace winnow {

struct ProtocolSettings {
  std::uint64_t max_bulk_length = 512 * kMiB;
};

// How far the look at an unfinished request got, so that its bytes are not read again as more arrive.
// It is all that a connection keeps between reads.
struct PartialRequest {
  std::size_t offset = 0;
  std::int64_t arguments_left = 0;
  std::size_t least_size = 0;  // Up to the end of the argument that is cut short, if its length has come.
};

// The words of a batch of requests. They are views into the input, or into `unquoted` for an inline request's quoted
// words.
struct ParsedWords {
  std::vector<std::string_view> views;
  std::deque<std::string> unquoted;

  void clear();
};

// Reads requests in either of Redis's forms: an array of bulk strings, or one line of words.
// It allocates nothing for a length that a request merely announces.
class RequestParser {
 public:
  enum class Outcome : std::uint8_t { Complete, Incomplete, Malformed };

  RequestParser(const ProtocolSettings& settings, bool authenticated, ParsedWords& words);

  // Reads the request at the front of `input`. If it is complete, appends its words, of which there may be
  // none, and removes it from `input`. If incomplete, fills in `partial`, which the next call for the same
  // request must get back.
  Outcome parse(std::string_view& input, PartialRequest& partial);

  // After Outcome::Malformed, the reply to send.
  const std::string& error() const { return error_; }

 private:
  Outcome parse_array(std::string_view& input, PartialRequest& partial);
  Outcome parse_inline(std::string_view& input);
  Outcome read_bulks(const char*& at, const char* end, std::int64_t& left, std::size_t& missing);
  Outcome read_length(const char*& at, const char* end, char marker, std::int64_t& length);
  Outcome read_unusual_length(const char*& at, const char* end, char marker, std::int64_t& length);
  Outcome malformed(std::string_view cause);

  std::uint64_t max_bulk_length_;
  std::uint64_t allowed_bulk_length_;
  bool authenticated_;
  ParsedWords& words_;
  std::string error_;
};

}  // namespace winnow
