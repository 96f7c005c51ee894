#pragma once

#include <optional>
#include <span>

#include "winnow/engine/args.h"
#include "winnow/engine/client.h"
#include "winnow/engine/command.h"
#include "winnow/keyspace/write_key.h"

namespace winnow {

class Engine;

// For a call of which no argument has been hashed.
inline constexpr Key kNoKey;

// A write that also returns the value counts as a hit or a miss, like a read.
enum class Lookup : std::uint8_t { Uncounted, Counted };

// One run of one command: all that its handler sees. The arguments are views that end with the call.
class Call : Pinned {
 public:
  enum class Place : std::uint8_t {
    TopLevel,
    Inside,  // A step of a transaction or a script.
    Again,   // The client has been waiting, and a key has changed.
  };

  // `known` is an argument whose hash was worked out for prefetching, if any.
  Call(Engine& engine, Client& client, ChangeSet& changes, const Command& command, std::span<std::string_view> words,
       const Key& known, Place place = Place::TopLevel)
      : engine_(engine),
        client_(client),
        changes_(changes),
        command_(command),
        words_(words),
        known_(known),
        place_(place) {}

  // Set by a script that fails with the error of one of its commands.
  bool error_is_counted = false;

  const Key& known_key() const { return known_; }
  Place place() const { return place_; }
  bool may_block() const { return place_ != Place::Inside; }

  Engine& engine() const { return engine_; }
  Client& client() const { return client_; }
  const Command& command() const { return command_; }
  ChangeSet& changes() const { return changes_; }
  Keyspace& keyspace() const { return changes_.keyspace(); }
  Database& database() const { return keyspace().database(client_.database); }
  const Timeline& time() const { return keyspace().time(); }
  Reply reply() const { return client_.reply(); }
  // For the whole of a string that a key holds, or null. A long one is not copied.
  Done reply_with_stored(std::optional<std::string_view> string) const {
    return string && string->size() >= kShortestLeased && client_.link != nullptr ? reply_with_leased(*string)
                                                                                  : reply().bulk_or_null(string);
  }

  // The command's name is argument 0.
  std::size_t arg_count() const { return words_.size(); }
  std::string_view arg(std::size_t index) const { return words_[index]; }
  Words words() const { return words_; }
  Args args_from(std::size_t index) const { return Args(words().subspan(index)); }
  // Keeps a secret out of the slow log. The argument cannot be read afterwards.
  void redact(std::size_t index) { words_[index] = "(redacted)"; }

  void redact_from(std::size_t index) {
    while (index < words_.size()) redact(index++);
  }

  Key key(std::string_view name) const {
    const bool is_known = name.data() == known_.name.data() && name.size() == known_.name.size();
    return is_known ? known_ : keyspace().key(name);
  }

  // Calls visit(Key, index) for every `step`th of `names`, with the lookups of the next few under way.
  template <typename Visit>
  void for_each_key(Words names, std::size_t step, Visit visit) const;

  // All of these give null or nothing for a missing key. They differ in what they leave behind:
  // find() nothing, inspect() a hit or a miss, and read() also a use of the key.
  const Entry* find(const Key& key) const { return changes_.find_live(database(), key); }
  const Entry* inspect(const Key& key) const { return counted(changes_.find_live(database(), key), key); }
  const Entry* read(const Key& key) const {
    return used(database(), key, counted(changes_.find_live(database(), key), key), true);
  }

  template <typename T>
  Result<std::optional<typename T::View>> read(std::string_view name) const {
    const Entry* entry = read(key(name));
    if (entry == nullptr) return std::optional<typename T::View>();
    if (entry->type() != T::kType) return errors::kWrongType;
    return std::optional(view_of<T>(*entry));
  }

  // A missing collection reads as an empty one, and a missing stream as null.
  template <typename T>
  Result<typename T::View> view(std::string_view name) const {
    const Entry* entry = read(key(name));
    if (entry == nullptr) return typename T::View();
    if (entry->type() != T::kType) return errors::kWrongType;
    return view_of<T>(*entry);
  }

  template <typename T>
  T::View view_of(const Entry& entry) const {
    if constexpr (T::kType == Type::Hash) return T::view(entry.value()).without_due(keyspace().fields_hidden_before());
    else return T::view(entry.value());
  }

  // For a key of any type.
  WriteKey write(const Key& key, Lookup lookup = Lookup::Uncounted) const { return write(database(), key, lookup); }
  WriteKey write(Database& database, const Key& key, Lookup lookup = Lookup::Uncounted) const {
    Entry* entry = used(database, key, changes_.find_live(database, key, has(command_.flags, Flag::Write)),
                        lookup == Lookup::Counted);
    return {changes_, database, key, lookup == Lookup::Counted ? counted(entry, key) : entry};
  }
  // Fails with WRONGTYPE; a missing key is not an error.
  template <typename T>
  Result<WriteKey> write(std::string_view name, Lookup lookup = Lookup::Uncounted) const {
    WriteKey handle = write(key(name), lookup);
    if (handle.holds_other_than<T>()) return errors::kWrongType;
    return handle;
  }

 private:
  // A shorter string is copied faster than the kernel reads it from cold memory.
  static constexpr std::size_t kShortestLeased = 32 * kKiB;
  static_assert(kShortestLeased > kMaxPayload);

  [[gnu::noinline]] Done reply_with_leased(std::string_view string) const {
    client_.leased.add(reply().bulk_around(string.size()), keyspace().heap().leases().take(string.data()),
                       string.size());
    return {};
  }

  Entry* counted(Entry* entry, const Key& key) const {
    if (entry == nullptr) changes_.remark(database(), key, events::kMiss);
    ++(entry != nullptr ? keyspace().stats().hits : keyspace().stats().misses);
    return entry;
  }
  Entry* used(const Database& database, const Key& key, Entry* entry, bool is_read) const {
    keyspace().traffic.note_lookup(database, key, entry, is_read);
    if (entry != nullptr && !client_.no_touch) keyspace().touch(*entry);
    return entry;
  }

  Engine& engine_;
  Client& client_;
  ChangeSet& changes_;
  const Command& command_;
  std::span<std::string_view> words_;
  const Key& known_;
  Place place_;
};

template <typename Visit>
void Call::for_each_key(Words names, std::size_t step, Visit visit) const {
  constexpr std::size_t kBatch = 16;
  if (names.size() <= step) {
    visit(key(names[0]), std::size_t{0});
    return;
  }
  std::array<Key, kBatch> keys;
  for (std::size_t first = 0; first < names.size(); first += kBatch * step) {
    const std::span batch = std::span(keys).first(std::min(kBatch, divide_up(names.size() - first, step)));
    for (std::size_t i = 0; i < batch.size(); ++i) batch[i] = key(names[first + i * step]);
    database().prefetch_buckets(batch, has(command_.flags, Flag::Write));
    database().prefetch_entries(batch);
    for (std::size_t i = 0; i < batch.size(); ++i) visit(batch[i], first + i * step);
  }
}

}  // namespace winnow
