#include "winnow/engine/client_report.h"

#include "winnow/engine/user.h"

namespace winnow {
namespace {

std::string flags_of(const Client& client) {
  std::string flags;
  if (client.kind != Client::Kind::Normal) flags += client.kind == Client::Kind::Replica ? 'S' : 'M';
  if (client.is_monitor) flags += 'O';
  if (client.subscriptions != nullptr) flags += 'P';
  if (client.transaction != nullptr) flags += 'x';
  if (client.state == Client::State::Waiting || client.progress == Progress::Paused) flags += 'b';
  if (client.tracking != nullptr) {
    flags += 't';
    if (client.tracking->redirect_is_broken) flags += 'R';
    if (client.tracking->broadcasts) flags += 'B';
  }
  if (client.watch_failed) flags += 'd';
  if (client.state == Client::State::Leaving) flags += 'c';
  if (client.peer.is_unix) flags += 'U';
  if (client.no_evict) flags += 'e';
  if (client.no_touch) flags += 'T';
  return flags.empty() ? "N" : flags;
}

}  // namespace

std::string describe_client(const Client& client, Nanos now) {
  return fmt::format(
      "id={} addr={} laddr={} fd={} name={} age={} idle={} flags={} db={} sub={} psub={} ssub={} multi={} watch={} "
      "qbuf={} qbuf-free={} argv-mem=0 multi-mem={} rbs=0 rbp=0 obl=0 oll=0 omem={} tot-mem={} events={} cmd={} "
      "user={} "
      "redir={} resp={} lib-name={} lib-ver={} tot-net-in={} tot-net-out={} tot-cmds={}\n",
      client.id, client.peer.address, client.peer.local_address, client.peer.descriptor, client.name,
      (now - client.created) / kSecond, (now - client.last_active) / kSecond, flags_of(client), client.database,
      client.subscription_count(Topic::Channel), client.subscription_count(Topic::Pattern),
      client.subscription_count(Topic::Shard),
      client.transaction == nullptr ? -1 : std::ssize(client.transaction->steps()), client.watched.size(),
      client.input.size(), client.input.room(), client.queued_bytes(), client.backlog(), sizeof client + client.held,
      client.link->writable() ? "r" : "rw", client.last_command == nullptr ? "NULL" : client.last_command->name,
      client.user->name, client.tracking == nullptr ? -1 : client.tracking->redirect, static_cast<int>(client.protocol),
      client.library_name, client.library_version, client.bytes_in, client.bytes_out, client.commands);
}

}  // namespace winnow
