#include "winnow/persistence/journal.h"

#include "winnow/resp/reply.h"

namespace winnow {

void CommandStream::add(int database, std::span<const std::string_view> words) {
  Reply out(bytes_, Protocol::Resp2);
  if (std::exchange(database_, database) != database) [[unlikely]]
    out.bulks(std::array<std::string_view, 2>{"SELECT", IntegerText(database).view()});
  out.bulks(words);
  ++unit_size_;
}

void CommandStream::end_unit(bool is_kept) {
  if (!is_kept) {
    bytes_.truncate(unit_start_);
    forget_database();
  } else if (unit_size_ > 1) {
    bytes_.insert(unit_start_, "*1\r\n$5\r\nMULTI\r\n");
    bytes_.append("*1\r\n$4\r\nEXEC\r\n");
  }
}

void Journal::turn(CommandStream& stream, bool on) {
  stream.is_on_ = on;
  stream.forget_database();
  is_on_ = aof.is_on() || replicas.is_on();
  keyspace_.set_removal_observer(is_on_ ? this : nullptr);
}

void Journal::key_removed(int database, std::string_view key) {
  record(database, std::array<std::string_view, 2>{"DEL", key});
}

void Journal::fields_removed(int database, std::string_view key, std::span<const std::string> fields) {
  std::vector<std::string_view> words = {"HDEL", key};
  words.insert(words.end(), fields.begin(), fields.end());
  record(database, words);
}

}  // namespace winnow
