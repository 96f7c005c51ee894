#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "harness/resp.h"

struct redisContext;

namespace winnow::harness {

// A RESP2 reply, as hiredis read it.
struct Answer {
  enum class Kind : std::uint8_t { Null, Status, Error, Integer, Bulk, Array, Closed };

  Kind kind = Kind::Null;
  std::string text;  // An integer's too.
  std::vector<Answer> items;

  std::int64_t number() const { return std::stoll(text); }
};

// A blocking client through hiredis.
class Connection {
 public:
  explicit Connection(int port, const std::string& host = "127.0.0.1");
  explicit Connection(const std::string& socket_path);

  Answer run(const std::vector<std::string>& words);
  // Throws on an error reply.
  Answer must(const std::vector<std::string>& words);
  // One field of INFO ALL, or "" if there is none.
  std::string info(std::string_view field);
  std::int64_t info_number(std::string_view field) { return std::stoll(info(field)); }

  // For pipelines. What is queued goes out at flush() or at the next read().
  void queue(const std::vector<std::string>& words);
  void queue_bytes(std::string_view bytes);
  void flush();
  Answer read();

  // Bypasses hiredis, which knows no RESP3. Do not mix it with read().
  Resp read_exactly();

  int descriptor() const;

 private:
  explicit Connection(redisContext* context);

  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
  std::string unread_;
};

// The value of `field` in the text of INFO, or "" if there is none.
std::string info_field(const std::string& info, std::string_view field);

}  // namespace winnow::harness
