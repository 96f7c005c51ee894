#include "winnow/persistence/rdb_loader.h"

#include "winnow/base/numbers.h"
#include "winnow/base/text.h"
#include "winnow/keyspace/write_key.h"
#include "winnow/persistence/rdb_values.h"

namespace winnow {

bool RdbHeader::is_at_start_of(std::string_view bytes) {
  return bytes.starts_with(kRedisMagic) || bytes.starts_with(kValkeyMagic);
}

RdbHeader RdbHeader::read(RdbReader& in) {
  constexpr std::size_t kSize = 9;
  RdbHeader header;
  const std::string_view start = in.take(kSize);
  if (!in.require(is_at_start_of(start), "it does not start as an RDB file does")) return header;
  const std::string_view digits = start.substr((start.starts_with(kRedisMagic) ? kRedisMagic : kValkeyMagic).size());
  header.version = parse_digits<std::uint16_t>(digits).value_or(0);
  in.require(header.version > 0, "its version is not a number");

  std::string scratch;
  while (in.accept(std::to_underlying(RdbType::AuxField))) {
    const std::string name(in.string(scratch));
    header.aux_fields[name] = in.string(scratch);
  }
  return header;
}

RdbLoader::RdbLoader(std::string_view bytes, Keeping keeping, Cache& cache, CommandSink& sink)
    : bytes_(bytes),
      keeping_(keeping),
      cache_(cache),
      sink_(sink),
      changes_(cache.keyspace),
      in_(bytes, std::numeric_limits<std::size_t>::max()),
      header_(RdbHeader::read(in_)),
      database_(&cache.keyspace.database(0)),
      reservable_keys_(keeping == Keeping::Nothing ? 0 : bytes.size() / 8) {
  constexpr int kKeysAtOnce = 32;
  for (int i = 0; i < kKeysAtOnce; ++i) batch_.emplace_back(cache.keyspace.context());
}

bool RdbLoader::load_some() {
  std::size_t count = 0;
  const std::size_t batch_end = offset() + 64 * kKiB;
  while (count < batch_.size() && offset() < batch_end && !has_ended_ && read_key(batch_[count])) ++count;
  for (std::size_t i = 0; i < count; ++i)
    batch_[i].database->prefetch_buckets({&batch_[i].key, 1}, batch_[i].deadline != kNoDeadline);
  if (!has_ended_) {
    checksum_ = rdb_checksum(bytes_.substr(checked_, offset() - checked_), checksum_);
    checked_ = offset();
  }
  for (std::size_t i = 0; i < count && !in_.failed(); ++i) store(batch_[i]);
  if (!has_ended_ && !in_.failed()) return true;
  for (Database* database : reserved_) database->shrink_to_fit();
  return false;
}

// Returns false if something else came.
bool RdbLoader::read_key(ReadKey& key) {
  const Timeline& time = cache_.keyspace.time();
  const auto deadline_at = [&](Millis unix_time) { return std::max<Millis>(time.from_unix(unix_time), 0); };
  std::uint64_t idle_seconds = 0;
  std::optional<std::int64_t> frequency;
  key.deadline = kNoDeadline;
  while (true) {
    const auto type = static_cast<RdbType>(in_.byte());
    if (type == RdbType::DeadlineInMillis) {
      key.deadline = deadline_at(in_.signed_little_endian(8));
    } else if (type == RdbType::DeadlineInSeconds) {
      key.deadline = deadline_at(in_.signed_little_endian(4) * 1000);
    } else if (type == RdbType::IdleSeconds) {
      idle_seconds = std::min<std::uint64_t>(in_.length(), std::numeric_limits<std::int32_t>::max());
    } else if (type == RdbType::Frequency) {
      frequency = in_.byte();
    } else if (type >= RdbType::FirstOpcode) {
      read_other(type);
      return false;
    } else {
      key.database = database_;
      key.key = cache_.keyspace.key(in_.string(key.decoded_name));
      key.usage = cache_.usage.restored(static_cast<std::int64_t>(idle_seconds), frequency);
      read_value(in_, type, header_.version, time, key.value);
      return !in_.failed();
    }
  }
}

void RdbLoader::read_other(RdbType type) {
  switch (type) {
    case RdbType::Database: {
      const std::uint64_t index = in_.length();
      const int count = cache_.keyspace.database_count();
      if (std::cmp_less(index, count)) database_ = &cache_.keyspace.database(static_cast<int>(index));
      else in_.fail(fail("it has a database {}, but the setting databases is {}", index, count));
      break;
    }
    case RdbType::TableSizes: reserve_tables(); break;
    case RdbType::SlotSizes:
      for (int number = 0; number < 3; ++number) in_.length();
      break;
    case RdbType::AuxField:
      in_.string(scratch_);
      in_.string(scratch_);
      break;
    case RdbType::Library: {
      std::array<std::string_view, 4> words = {"FUNCTION", "LOAD", "REPLACE", in_.string(scratch_)};
      if (Status loaded = in_.failed() ? Status() : sink_.apply(words); !loaded) in_.fail(std::move(loaded));
      break;
    }
    case RdbType::ModuleAux: in_.fail(refuse_module(in_.length())); break;
    case RdbType::End: read_end(); break;
    default: in_.fail(fail("Winnow has no opcode {} of RDB version {}", static_cast<int>(type), header_.version));
  }
}

// The counts are only claims, so the tables get no more memory than about the size of the file.
void RdbLoader::reserve_tables() {
  const std::size_t keys = std::min(in_.length(), reservable_keys_);
  const std::size_t expiring_keys = std::min(in_.length(), keys);
  reservable_keys_ -= keys;
  database_->reserve(keys, expiring_keys);
  if (keys > 0 && std::ranges::count(reserved_, database_) == 0) reserved_.push_back(database_);
}

void RdbLoader::read_end() {
  has_ended_ = true;
  if (header_.version < kFirstRdbVersionWithChecksum) return;
  const std::uint64_t actual = rdb_checksum(bytes_.substr(checked_, offset() - checked_), checksum_);
  // Zero is what `rdbchecksum no` writes.
  const std::uint64_t stated = in_.little_endian(8);
  in_.require(stated == actual || stated == 0, "the checksum is wrong");
}

void RdbLoader::store(ReadKey& key) {
  const bool is_dead = keeping_ == Keeping::AllButOverdue && is_overdue(key.deadline, cache_.keyspace.time().now());
  // Old versions of Redis could save an empty collection.
  if (keeping_ == Keeping::Nothing || is_dead || is_emptied(key.value.value())) {
    cache_.keyspace.lazy_free().release(key.value.value());
    key.value.disown();
    ++dropped_keys_;
  } else if (key.database->find(key.key) != nullptr) {
    in_.fail(fail("it has the key {} twice", quote_word(key.key.name.substr(0, 128))));
  } else {
    WriteKey(changes_, *key.database, key.key, nullptr).load(key.value, key.deadline, key.usage);
    ++loaded_keys_;
  }
}

}  // namespace winnow
