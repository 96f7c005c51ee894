#include "winnow/engine/exchange.h"

#include "winnow/engine/engine.h"

namespace winnow {
namespace {

constexpr std::size_t kSmallestRead = 32 * kKiB;
// More would leave the CPU's cache before it is used.
constexpr std::size_t kUsualRead = 256 * kKiB;
constexpr std::size_t kLongArgument = 8 * kKiB;
constexpr std::size_t kInputLimitBeforeAuth = kMiB;

constexpr std::string_view kTooManyClients = "-ERR max number of clients reached\r\n";
constexpr std::string_view kProtected =
    "-DENIED Winnow is running in protected mode: it has no password, so it serves only clients on its own machine. "
    "To serve others, set 'requirepass', or set 'protected-mode no' if no stranger can reach this port. Either can "
    "be done in the configuration file, on the command line, or with CONFIG SET from the same machine.\r\n";

// How much of a long argument has yet to come, or 0.
std::size_t missing_bytes(const Client& client) {
  const PartialRequest& partial = client.partial;
  const bool is_long = partial.least_size >= std::max(partial.offset + kLongArgument, client.input.size());
  return is_long ? partial.least_size - client.input.size() : 0;
}

// Commands that were received still run after the peer has closed, unless they are behind one that would wait.
bool is_finished(const Client& client) {
  switch (client.state) {
    case Client::State::Running:
      return client.input_ended && client.progress == Progress::NeedsInput && client.output.empty();
    case Client::State::Waiting: return client.input_ended && client.wait->reason != Wait::For::Work;
    case Client::State::HandedOver: return false;
    case Client::State::Leaving: return client.output.empty();
    case Client::State::Killed: break;
  }
  return true;
}

}  // namespace

Client* Exchange::admit(std::unique_ptr<Link> link, Peer peer) {
  const AccessSettings& access = engine_.settings.access;
  const bool is_full = std::ssize(engine_.clients.all()) >= engine_.settings.clients.max_clients;
  if (is_full || (access.protected_mode && engine_.users.default_user().needs_no_password && !peer.is_local)) {
    link->send(is_full ? kTooManyClients : kProtected);
    ++engine_.stats.rejected_connections;
    return nullptr;
  }
  engine_.time.refresh();
  ++engine_.stats.connections;
  Client& client = engine_.clients.add(std::move(link), std::move(peer));
  client.user = &engine_.users.default_user();
  client.authenticated = engine_.users.is_open();
  return &client;
}

void Exchange::serve(std::span<Client* const> clients) {
  if (awaiting_aof_.empty() && handed_over_ == 0) [[likely]] {
    take_turns(clients);
    return;
  }
  chosen_.clear();
  for (Client* client : clients) {
    if ((!client->awaits_aof && client->state != Client::State::HandedOver) || client->state == Client::State::Killed)
      chosen_.push_back(client);
  }
  take_turns(chosen_);
}

void Exchange::hand_over(Client& client, Client::Kind kind) {
  client.state = Client::State::HandedOver;
  client.kind = kind;
  client.aof_offset = 0;
  ++handed_over_;
}

void Exchange::release_written() {
  const std::uint64_t written = engine_.persistence.aof.log().written();
  if (std::exchange(released_offset_, written) == written) return;
  chosen_.clear();
  std::erase_if(awaiting_aof_, [&](Client* client) {
    client->awaits_aof = client->aof_offset > written;
    if (!client->awaits_aof) chosen_.push_back(client);
    return !client->awaits_aof;
  });
  for (Client* client : chosen_) {
    // It may have missed a turn.
    if (!client->input.empty()) engine_.clients.wake(*client);
    finish_turn(*client);
  }
}

// The turns overlap, so that a client's buckets arrive during the write for the one before, and its entries
// during the read for the one after. Even a lone GET then finds its memory in the cache.
void Exchange::take_turns(std::span<Client* const> clients) {
  if (clients.empty()) return;
  take_input(*clients[0], spare_inputs_[0]);
  for (std::size_t i = 0; i < clients.size(); ++i) {
    dispatcher_.read_ahead(*clients[i]);
    if (i > 0) finish_turn(*clients[i - 1]);
    dispatcher_.prefetch_entries(*clients[i]);
    if (i + 1 < clients.size()) take_input(*clients[i + 1], spare_inputs_[(i + 1) % 2]);
    execute(*clients[i], spare_inputs_[i % 2]);
  }
  finish_turn(*clients.back());
}

// The rest of each turn is left for later, when the client is woken.
void Exchange::serve_while_busy() {
  for (const auto& [id, client] : engine_.clients.all()) {
    if (client.get() == engine_.pushes.running_client() || client->kind != Client::Kind::Normal) continue;
    if (wants_input(*client)) receive(*client);
    if (client->input.empty() && client->output.empty() && !client->input_ended) continue;
    busy_dispatcher_.read_ahead(*client);
    client->progress = busy_dispatcher_.run(*client);
    if (client->state != Client::State::Killed) send(*client);
    engine_.clients.wake(*client);
  }
}

void Exchange::take_input(Client& client, ByteBuffer& spare) {
  client.input.borrow(spare);
  if (wants_input(client)) receive(client);
}

void Exchange::execute(Client& client, ByteBuffer& spare_input) {
  client.output.borrow(spare_output_);
  const bool was_running = client.state == Client::State::Running;
  client.progress = dispatcher_.run(client);
  if (missing_bytes(client) > 0) [[unlikely]]
    finish_long_request(client);
  client.has_just_blocked = was_running && client.state == Client::State::Waiting &&
                            client.wait->reason == Wait::For::Keys && !client.input_ended;
  large_inputs_.give_back(client.input, spare_input, client.partial.least_size);
  if (client.backlog() >= ClientBudget::kLight) engine_.clients.enforce_output_limit(client);
}

// Otherwise its start would be copied out of the lent buffer, and back at the next turn.
void Exchange::finish_long_request(Client& client) {
  if (!wants_input(client)) return;
  receive(client);
  dispatcher_.read_ahead(client);
  client.progress = dispatcher_.run(client);
}

void Exchange::finish_turn(Client& client) {
  // Another client of this round may be about to end its wait, and then one write does for both replies.
  if (!std::exchange(client.has_just_blocked, false) && client.state != Client::State::Killed) send(client);
  client.output.give_back(spare_output_);
  engine_.budget.count(client);
  if (is_finished(client)) remove(client);
  else if (!client.awaits_aof && has_more_to_do(client)) engine_.clients.wake(client);
}

// Input that cannot be run yet is left to the kernel, whose full buffer slows the sender down.
bool Exchange::wants_input(Client& client) {
  const bool is_held = client.progress == Progress::Yielded ||
                       (client.progress == Progress::Paused && client.input.size() >= kUsualRead);
  return client.link->readable() && !client.input_ended && !is_held && !client.is_closing() &&
         engine_.budget.may_read(client);
}

void Exchange::receive(Client& client) try {
  // A long argument is read little further than its end, so that not much is left over to be moved.
  const std::size_t missing = missing_bytes(client);
  const std::size_t most = missing > 0 ? std::min(missing + kKiB, kLargestTransfer) : kUsualRead;
  if (missing > 0) large_inputs_.enlarge(client.input, client.partial.least_size);
  // Room follows what has come, not what is announced.
  char* room = client.input.reserve(std::min(most, kSmallestRead + std::min(missing, 3 * client.input.size())));
  const std::optional<std::size_t> size = client.link->receive({room, std::min(client.input.room(), most)});
  if (!size) {
    client.input_ended = true;
    return;
  }
  client.input.commit(room + *size);
  client.last_active = engine_.time.steady();
  client.bytes_in += *size;
  engine_.stats.bytes_in += *size;
  ++engine_.stats.reads;

  if (client.input.size() + client.queued_bytes() >
      (engine_.is_authenticated(client) ? engine_.settings.clients.input_limit : kInputLimitBeforeAuth)) {
    ++engine_.stats.input_limit_disconnections;
    engine_.clients.drop(client, "its unprocessed input passed client-query-buffer-limit");
  }
} catch (const std::bad_alloc&) {
  client.input.reset();
  engine_.clients.drop(client, "the system has no memory for its input");
}

void Exchange::send(Client& client) {
  if (client.aof_offset > engine_.persistence.aof.log().written()) [[unlikely]] {
    if (!std::exchange(client.awaits_aof, true)) awaiting_aof_.push_back(&client);
    return;
  }
  if (!client.output.empty() && !client.output_ended && client.link->writable()) {
    const std::optional<std::size_t> size = client.send_replies();
    client.output_ended = !size;
    client.last_active = engine_.time.steady();
    client.bytes_out += size.value_or(0);
    engine_.stats.bytes_out += size.value_or(0);
    ++engine_.stats.writes;
  }
  if (client.output_ended) client.take_back(0);
}

bool Exchange::has_more_to_do(Client& client) {
  if (client.progress == Progress::Yielded || (!client.output.empty() && client.link->writable())) return true;
  return (client.progress == Progress::Backlogged && engine_.budget.may_execute(client)) || wants_input(client);
}

void Exchange::remove(Client& client) {
  if (client.awaits_aof) std::erase(awaiting_aof_, &client);
  if (client.kind != Client::Kind::Normal) --handed_over_;
  engine_.leave_modes(client);
  engine_.waits.forget(client);
  engine_.pause.forget(client);
  engine_.budget.forget(client);
  engine_.clients.remove(client);
}

}  // namespace winnow
