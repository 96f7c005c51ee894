#pragma once

#include <span>

#include "winnow/base/byte_buffer.h"
#include "winnow/base/flags.h"
#include "winnow/keyspace/keyspace.h"

namespace winnow {

// With the values of the constants that scripts give to redis.set_repl().
enum class Readers : std::uint8_t { None = 0, Aof = 1, Replicas = 2, All = 3 };
template <>
inline constexpr bool kIsFlags<Readers> = true;

// Commands in RESP, on their way to one reader, with the SELECTs and MULTIs that it needs.
class CommandStream : Pinned {
 public:
  bool is_on() const { return is_on_; }
  // Counts every byte ever added.
  std::uint64_t offset() const { return taken_ + bytes_.size(); }
  std::size_t untaken() const { return bytes_.size(); }

  // Only between units. `empty` gets the bytes and leaves its memory.
  void take(ByteBuffer& empty) {
    taken_ += bytes_.size();
    bytes_.swap(empty);
  }
  // Only while all is taken.
  void set_offset(std::uint64_t offset) { taken_ = offset; }

  // Only between units: a command that needs no database, and a comment.
  void add_anywhere(std::initializer_list<std::string_view> words) { add(database_, words); }
  void add_comment(std::string_view line) { bytes_.append(line); }

  // Negative if the next command will select one anyway.
  int database() const { return database_; }
  // For a reader that starts here.
  void forget_database() { database_ = -1; }

 private:
  friend class Journal;

  void add(int database, std::span<const std::string_view> words);
  void begin_unit() {
    unit_start_ = bytes_.size();
    unit_size_ = 0;
  }
  void end_unit(bool is_kept);

  ByteBuffer bytes_;
  std::uint64_t taken_ = 0;
  int database_ = -1;
  bool is_on_ = false;
  std::size_t unit_start_ = 0;
  std::size_t unit_size_ = 0;  // In commands.
};

// Every change to data, as commands that have the same effect at any later time and on any server.
// Those of one unit, such as a script's, become a transaction.
class Journal final : private RemovalObserver {
 public:
  explicit Journal(Keyspace& keyspace) : keyspace_(keyspace) {}
  ~Journal() override { keyspace_.set_removal_observer(nullptr); }

  bool is_on() const { return is_on_; }
  void turn(CommandStream& stream, bool on);

  // They nest, and only the outermost counts. end_unit() returns whether that has ended.
  void begin_unit() {
    if (depth_++ > 0) return;
    aof.begin_unit();
    replicas.begin_unit();
  }
  bool end_unit() {
    if (--depth_ > 0) return false;
    aof.end_unit(!is_unit_dropped_);
    replicas.end_unit(!std::exchange(is_unit_dropped_, false));
    return true;
  }
  // For a script that is cut off because the server stops.
  void drop_unit() { is_unit_dropped_ = depth_ > 0; }

  void record(int database, std::span<const std::string_view> words, Readers readers = Readers::All) {
    if (aof.is_on() && has(readers, Readers::Aof)) aof.add(database, words);
    if (replicas.is_on() && has(readers, Readers::Replicas)) replicas.add(database, words);
  }

  CommandStream aof;
  CommandStream replicas;

 private:
  void key_removed(int database, std::string_view key) override;
  void fields_removed(int database, std::string_view key, std::span<const std::string> fields) override;

  Keyspace& keyspace_;
  bool is_on_ = false;
  int depth_ = 0;
  bool is_unit_dropped_ = false;
};

}  // namespace winnow
