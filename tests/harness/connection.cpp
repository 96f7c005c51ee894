#include "harness/connection.h"

#include <fmt/core.h>
#include <hiredis/hiredis.h>
#include <unistd.h>

#include <span>
#include <stdexcept>

namespace winnow::harness {
namespace {

Answer to_answer(const redisReply& reply) {
  using Kind = Answer::Kind;
  switch (reply.type) {
    case REDIS_REPLY_STATUS: return {Kind::Status, {reply.str, reply.len}};
    case REDIS_REPLY_ERROR: return {Kind::Error, {reply.str, reply.len}};
    case REDIS_REPLY_STRING: return {Kind::Bulk, {reply.str, reply.len}};
    case REDIS_REPLY_INTEGER: return {Kind::Integer, std::to_string(reply.integer)};
    case REDIS_REPLY_ARRAY: break;
    default: return {};
  }
  Answer array{Kind::Array};
  for (const redisReply* item : std::span(reply.element, reply.elements)) array.items.push_back(to_answer(*item));
  return array;
}

}  // namespace

Connection::Connection(int port, const std::string& host) : Connection(redisConnect(host.c_str(), port)) {}
Connection::Connection(const std::string& socket_path) : Connection(redisConnectUnix(socket_path.c_str())) {}

Connection::Connection(redisContext* context) : context_(context, redisFree) {
  if (context->err != 0) throw std::runtime_error(fmt::format("cannot connect: {}", context->errstr));
  // Only so that a server that hangs fails its test.
  redisSetTimeout(context, {.tv_sec = 120});
}

Answer Connection::run(const std::vector<std::string>& words) {
  queue(words);
  return read();
}

Answer Connection::must(const std::vector<std::string>& words) {
  Answer answer = run(words);
  if (answer.kind == Answer::Kind::Error || answer.kind == Answer::Kind::Closed) {
    throw std::runtime_error(fmt::format("{} failed: {}", words[0], answer.text));
  }
  return answer;
}

std::string Connection::info(std::string_view field) { return info_field(must({"INFO", "ALL"}).text, field); }

void Connection::queue(const std::vector<std::string>& words) { queue_bytes(encode_request(words)); }

void Connection::queue_bytes(std::string_view bytes) {
  redisAppendFormattedCommand(context_.get(), bytes.data(), bytes.size());
}

void Connection::flush() {
  for (int done = 0; done == 0 && redisBufferWrite(context_.get(), &done) == REDIS_OK;) {
  }
}

Answer Connection::read() {
  void* raw = nullptr;
  if (redisGetReply(context_.get(), &raw) != REDIS_OK) return {Answer::Kind::Closed, context_->errstr};
  const std::unique_ptr<void, void (*)(void*)> reply(raw, freeReplyObject);
  return to_answer(*static_cast<redisReply*>(raw));
}

Resp Connection::read_exactly() {
  flush();
  while (true) {
    std::string_view rest = unread_;
    if (std::optional<Resp> reply = Resp::read(rest)) {
      unread_.erase(0, unread_.size() - rest.size());
      return *std::move(reply);
    }
    std::array<char, 65536> bytes;
    const ssize_t size = ::read(descriptor(), bytes.data(), bytes.size());
    if (size <= 0) throw std::runtime_error("the server closed a connection");
    unread_.append(bytes.data(), static_cast<std::size_t>(size));
  }
}

int Connection::descriptor() const { return context_->fd; }

std::string info_field(const std::string& info, std::string_view field) {
  const std::string label = fmt::format("\n{}:", field);
  const std::size_t at = info.find(label);
  if (at == std::string::npos) return "";
  const std::size_t start = at + label.size();
  return info.substr(start, info.find('\r', start) - start);
}

}  // namespace winnow::harness
