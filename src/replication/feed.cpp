#include "winnow/replication/feed.h"

#include "winnow/base/log.h"
#include "winnow/persistence/payload.h"

namespace winnow {
namespace {

constexpr std::size_t kPieceSize = 256 * kKiB;

ReplicaFacts facts_about(const Client& client) {
  ReplicaFacts facts = client.announced == nullptr ? ReplicaFacts() : *client.announced;
  if (facts.host.empty()) {
    facts.host = client.peer.address.substr(0, client.peer.address.rfind(':'));
    std::erase_if(facts.host, [](char c) { return c == '[' || c == ']'; });
  }
  return facts;
}

}  // namespace

Feed::Feed(Engine& engine, History& history, SyncSnapshots& snapshots, Client& client, SyncRequest request)
    : engine_(engine),
      history_(history),
      snapshots_(snapshots),
      request_(std::move(request)),
      facts_(facts_about(client)),
      link_(engine, client, Client::Kind::Replica) {}

void Feed::drop(std::string_view cause) {
  if (is_open())
    log::warning("Closing the link to the replica {} port {}: {}", quote_word(facts_.host), facts_.port, cause);
  link_.close();
}

bool Feed::advance() {
  has_more_ = link_.receive();
  if (has_more_) take_acknowledgements();
  if (is_open() && !steps_.advance()) link_.close();
  if (link_.flush()) {
    has_more_ = true;
    // Until it has a snapshot, reading is its only sign of life.
    if (stage_ != Stage::Online) link_.count_as_heard();
  }
  const bool owes_news = stage_ == Stage::Online ? request_.is_psync : !link_.output.empty();
  if (!owes_news && stage_ != Stage::Online) link_.count_as_heard();
  if (owes_news && link_.has_timed_out()) drop("it has been silent for longer than repl-timeout");
  return has_more_;
}

void Feed::take_acknowledgements() {
  constexpr std::size_t kLongestRequest = 16 * kKiB;
  ParsedWords words;
  RequestParser parser(engine_.settings.protocol, true, words);
  std::string_view rest = link_.input.view();
  for (PartialRequest partial; parser.parse(rest, partial) == RequestParser::Outcome::Complete; words.clear()) {
    Args args(words.views);
    if (!args.accept("REPLCONF") || !args.accept("ACK", 1)) continue;
    applied_ = std::max(applied_, parse_digits<std::uint64_t>(args.text()));
    if (args.accept("FACK", 1)) synced_ = std::max(synced_, parse_digits<std::uint64_t>(args.text()));
  }
  link_.input.consume(link_.input.size() - rest.size());
  if (link_.input.size() > kLongestRequest) drop("it sends something other than acknowledgements");
}

Steps Feed::run() {
  if (facts_.wants_only_functions) {
    const std::string file = libraries_as_file(engine_.persistence.snapshot.libraries());
    link_.output.append(fmt::format("${}\r\n{}", file.size(), file));
    while (!link_.output.empty()) co_yield {};
    co_return;
  }
  if (request_.offset && history_.can_continue(request_.id, *request_.offset)) {
    log::notice("The replica {} port {} goes on from offset {}", quote_word(facts_.host), facts_.port,
                *request_.offset);
    ++engine_.stats.partial_syncs;
    next_ = request_.offset;
    stage_ = Stage::Online;
    link_.output.append(facts_.takes_new_id ? fmt::format("+CONTINUE {}\r\n", history_.id()) : "+CONTINUE\r\n");
  } else {
    log::notice("The replica {} port {} needs a full sync", quote_word(facts_.host), facts_.port);
    engine_.stats.refused_partial_syncs += request_.offset ? 1U : 0U;
    ++engine_.stats.full_syncs;
    for (Steps steps = send_snapshot(); steps.advance();) co_yield {};
    if (stage_ != Stage::Online || facts_.wants_only_snapshot) co_return;
  }

  while (true) {
    if (link_.output.empty() && *next_ < history_.offset()) {
      const Backlog::Piece piece = history_.backlog.piece_at(*next_);
      const std::size_t size = piece.spool == nullptr ? link_.send(piece.bytes) : piece.size;
      *next_ += size;
      has_more_ |= size > 0 && *next_ < history_.offset();
      if (piece.spool != nullptr) {
        for (Steps steps = send_spooled(piece.spool->read(piece.place, size)); steps.advance();) co_yield {};
      }
    }
    co_yield {};
  }
}

// A replica that knows the end by a mark can have the snapshot before its size is known.
Steps Feed::send_snapshot() {
  std::shared_ptr<const SyncSnapshot> snapshot;
  while ((snapshot = snapshots_.get(facts_.dialect)) == nullptr) {
    link_.keep_alive();
    co_yield {};
  }
  if (!facts_.wants_only_snapshot) next_ = snapshot->position.offset;
  if (request_.is_psync)
    link_.output.append(fmt::format("+FULLRESYNC {} {}\r\n", snapshot->position.id, snapshot->position.offset));
  while (!facts_.takes_end_mark && !snapshot->is_whole && snapshot->failure.empty()) {
    link_.keep_alive();
    co_yield {};
  }

  stage_ = Stage::SendingSnapshot;
  const Spool& spool = snapshot->spool;
  const std::string mark = facts_.takes_end_mark ? history_.new_id() : "";
  link_.output.append(mark.empty() ? fmt::format("${}\r\n", spool.written()) : fmt::format("$EOF:{}\r\n", mark));
  for (std::uint64_t sent = 0; !snapshot->is_whole || sent < spool.written();) {
    if (!snapshot->failure.empty()) {
      drop(fmt::format("its snapshot was not written: {}", snapshot->failure));
      co_return;
    }
    const std::size_t size = std::min<std::uint64_t>(kPieceSize, spool.written() - sent);
    if (size == 0 || link_.output.size() > kPieceSize) {
      co_yield {};
      continue;
    }
    for (Steps steps = send_spooled(spool.read(sent, size)); steps.advance();) co_yield {};
    sent += size;
  }
  snapshot.reset();
  link_.output.append(mark);
  while (!link_.output.empty()) co_yield {};

  stage_ = Stage::Online;
  // Such a replica looks for the mark at the end of what it has read, so nothing may follow before it answers.
  while (!mark.empty() && !applied_ && !facts_.wants_only_snapshot) co_yield {};
}

Steps Feed::send_spooled(Awaited<std::string> read) {
  while (!read.is_ready()) co_yield {};
  if (read.result()) link_.output.append(*read.result());
  else drop(fmt::format("its spool cannot be read: {}", read.result().message()));
}

}  // namespace winnow
