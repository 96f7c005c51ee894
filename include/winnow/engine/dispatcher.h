#pragma once

#include <array>

#include "winnow/engine/call.h"
#include "winnow/engine/command_table.h"

namespace winnow {

// Runs the requests in a client's input, in batches: it parses a few and prefetches their buckets, then their
// entries, and then executes them in order. Looking ahead changes no result, since it only gives hints.
class Dispatcher : Pinned {
 public:
  // One for the time when a script keeps the server busy runs only the few commands that touch no data.
  enum class Role : std::uint8_t { Usual, WhileBusy };

  Dispatcher(Engine& engine, Keyspace& keyspace, Role role)
      : engine_(engine), keyspace_(keyspace), is_usual_(role == Role::Usual) {}

  // The three steps of a client's turn. The memory that each asks for arrives while the caller does other
  // work, which must not run commands or touch this client's input.
  void read_ahead(Client& client);
  void prefetch_entries(const Client& client) { keyspace_.database(client.database).prefetch_entries(batch_keys_); }
  Progress run(Client& client);

 private:
  static constexpr std::size_t kBatchSize = 64;

  struct Request {
    KnownCommand* command;  // Null if unknown.
    std::size_t first_word;
    std::size_t word_count;
    std::size_t size;
    const Key* key;  // Its first, or kNoKey.
  };

  // Consecutive brief calls of one command. They are timed together, as reading the clock takes as long as one.
  struct Run {
    const Request* last = nullptr;
    std::uint64_t calls = 0;
  };

  // With neither, the request has been answered.
  struct Admission {
    bool may_run = false;
    std::optional<Progress> put_off;
  };

  std::optional<Progress> execute_batch(Client& client, Nanos turn_end);
  void prefetch_elements();
  bool expire_fields_ahead(const Client& client, Nanos turn_end);
  std::optional<Progress> execute(Client& client, const Request& request);
  std::optional<Progress> perform(Client& client, const Request& request);
  bool is_acceptable(const Client& client, const Request& request) const;

  void end_run(Client& client);

  // In dispatcher_admission.cpp.
  Admission admit(Client& client, const Request& request);
  std::optional<Progress> hold_writer(const Call& call, Flag flags);
  void reject(Client& client, const Request& request);

  std::span<std::string_view> words_of(const Request& request) {
    return {words_.views.data() + request.first_word, request.word_count};
  }

  Engine& engine_;
  Keyspace& keyspace_;

  bool is_usual_;
  ParsedWords words_;
  Run run_;
  std::span<Request> batch_;
  std::span<Key> batch_keys_;
  bool batch_reads_collections_ = false;
  std::array<Request, kBatchSize> requests_{};
  std::array<Key, kBatchSize> keys_{};
};

}  // namespace winnow
