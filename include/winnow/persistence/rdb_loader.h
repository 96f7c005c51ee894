#pragma once

#include <deque>
#include <map>

#include "winnow/eviction/cache.h"
#include "winnow/keyspace/change_set.h"
#include "winnow/persistence/rdb_format.h"
#include "winnow/persistence/rdb_reader.h"
#include "winnow/persistence/replay.h"

namespace winnow {

struct RdbHeader {
  std::uint16_t version = 0;
  std::map<std::string, std::string, std::less<>> aux_fields;

  // Empty if there is none.
  std::string_view field(std::string_view name) const {
    const auto found = aux_fields.find(name);
    return found == aux_fields.end() ? std::string_view() : found->second;
  }

  static bool is_at_start_of(std::string_view bytes);
  // Errors go to the reader.
  static RdbHeader read(RdbReader& in);
};

// Adds an RDB file's keys and libraries to the data, a few at a time. After a failure, some may be there.
class RdbLoader : Pinned {
 public:
  enum class Keeping : std::uint8_t { All, AllButOverdue, Nothing };

  RdbLoader(std::string_view bytes, Keeping keeping, Cache& cache, CommandSink& sink);

  // Returns false at the end or after a failure.
  bool load_some();

  const RdbHeader& header() const { return header_; }
  const Status& status() const { return in_.status(); }
  // How far it has read, or where it has failed.
  std::size_t offset() const { return bytes_.size() - in_.remaining(); }
  std::uint64_t loaded_keys() const { return loaded_keys_; }
  std::uint64_t dropped_keys() const { return dropped_keys_; }

 private:
  // Read, and waiting for its bucket to be fetched.
  struct ReadKey {
    explicit ReadKey(const ValueContext& context) : value(context) {}

    Database* database = nullptr;
    std::string decoded_name;
    Key key;
    Millis deadline = kNoDeadline;
    Usage usage = 0;
    DetachedValue value;
  };

  bool read_key(ReadKey& key);
  void read_other(RdbType type);
  void reserve_tables();
  void read_end();
  void store(ReadKey& key);

  std::string_view bytes_;
  Keeping keeping_;
  Cache& cache_;
  CommandSink& sink_;
  ChangeSet changes_;
  RdbReader in_;
  RdbHeader header_;
  Database* database_;
  std::deque<ReadKey> batch_;
  std::string scratch_;
  std::size_t reservable_keys_;
  std::vector<Database*> reserved_;
  bool has_ended_ = false;
  std::size_t checked_ = 0;
  std::uint64_t checksum_ = 0;
  std::uint64_t loaded_keys_ = 0;
  std::uint64_t dropped_keys_ = 0;
};

}  // namespace winnow
