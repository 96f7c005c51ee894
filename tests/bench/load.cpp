#include "bench/load.h"

#include <sys/epoll.h>
#include <sys/socket.h>

#include <array>
#include <span>
#include <stdexcept>

#include "winnow/base/descriptor.h"
#include "winnow/base/numbers.h"

namespace winnow::bench {

Workload::Workload(const Commands& commands, const std::vector<Numbers>& numbers) : replies_(commands.size()) {
  for (const auto& words : commands) bytes_ += harness::encode_request(words);
  for (std::size_t at = bytes_.find('#'); at != std::string::npos; at = bytes_.find('#', at)) {
    const std::size_t width = bytes_.find_first_not_of('#', at) - at;
    bytes_.replace(at, width, width, '0');
    fields_.push_back({at + width, width, numbers.at(fields_.size())});
  }
}

void Workload::append_request(ByteBuffer& output) {
  char* start = output.reserve(bytes_.size());
  output.commit(copy_bytes(start, bytes_));
  for (const auto& [end, width, numbers] : fields_) {
    std::uint64_t number = numbers.first + (numbers.uses_each == 0 ? random_.below(numbers.count)
                                                                   : made_ / numbers.uses_each % numbers.count);
    for (std::size_t at = end; number != 0 && at > end - width; number /= 10)
      start[--at] = static_cast<char>('0' + number % 10);
  }
  ++made_;
}

Load::Load(int port, int connections, int pipeline, bool uses_tls) : pipeline_(static_cast<std::uint64_t>(pipeline)) {
  const std::shared_ptr<SSL_CTX> context(uses_tls ? SSL_CTX_new(TLS_client_method()) : nullptr, SSL_CTX_free);
  for (int i = 0; i < connections; ++i) {
    Stream& stream = streams_.emplace_back(Stream{harness::Connection(port)});
    if (!uses_tls) continue;
    stream.tls.reset(SSL_new(context.get()), SSL_free);
    SSL_set_fd(stream.tls.get(), stream.connection.descriptor());
    if (SSL_connect(stream.tls.get()) != 1) throw std::runtime_error("the TLS handshake failed");
  }
}

std::uint64_t Load::run(Workload& workload, std::uint64_t requests, Nanos duration) {
  const SystemClock clock;
  const Nanos end = clock.steady() + duration;
  const Descriptor poll_set(::epoll_create1(EPOLL_CLOEXEC));
  std::uint64_t sent = 0;
  std::size_t busy = 0;
  const auto send_more = [&](Stream& stream) {
    const std::uint64_t batch = std::min(pipeline_, requests - sent);
    if (batch == 0) return;
    send_batch(stream, workload, batch);
    sent += batch;
    ++busy;
  };

  for (Stream& stream : streams_) {
    epoll_event event{EPOLLIN, {&stream}};
    ::epoll_ctl(poll_set.get(), EPOLL_CTL_ADD, stream.connection.descriptor(), &event);
    send_more(stream);
  }
  // It never sleeps, so that a slower server does not also pay for waking it.
  std::array<epoll_event, 64> events{};
  while (busy > 0) {
    const int count = ::epoll_wait(poll_set.get(), events.data(), events.size(), 0);
    if (clock.steady() >= end) requests = sent;
    for (const epoll_event& event : std::span(events).first(static_cast<std::size_t>(std::max(count, 0)))) {
      Stream& stream = *static_cast<Stream*>(event.data.ptr);
      receive(stream);
      if (stream.values_awaited > 0) continue;
      --busy;
      send_more(stream);
    }
  }
  return sent;
}

void Load::send_batch(Stream& stream, Workload& workload, std::uint64_t requests) {
  for (std::uint64_t i = 0; i < requests; ++i) workload.append_request(output_);
  stream.values_awaited = static_cast<std::int64_t>(requests * workload.replies_per_request());
  while (!output_.empty()) {
    const ssize_t size =
        stream.tls != nullptr
            ? SSL_write(stream.tls.get(), output_.view().data(), static_cast<int>(output_.size()))
            : ::send(stream.connection.descriptor(), output_.view().data(), output_.size(), MSG_NOSIGNAL);
    if (size <= 0) throw std::runtime_error("the server closed a connection");
    output_.consume(static_cast<std::size_t>(size));
  }
}

// Counts replies without building them, which hiredis cannot do and which keeps the load ahead of the server.
void Load::receive(Stream& stream) const {
  ByteBuffer& input = *stream.input;
  char* room = input.reserve(16 * kKiB);
  const ssize_t size = stream.tls != nullptr ? SSL_read(stream.tls.get(), room, static_cast<int>(input.room()))
                                             : ::recv(stream.connection.descriptor(), room, input.room(), 0);
  if (size <= 0) throw std::runtime_error("the server closed a connection");
  input.commit(room + size);

  while (true) {
    const std::string_view rest = input.view();
    std::size_t length = 0;
    while (length < rest.size() && rest[length] != '\n') ++length;
    if (length++ == rest.size()) break;
    if (rest[0] == '-' && !(accepts_oom && rest.starts_with("-OOM")))
      throw std::runtime_error(std::string(rest.substr(0, length)));

    const bool has_parts = (rest[0] == '$' || rest[0] == '*') && rest[1] != '-';
    const std::size_t parts = has_parts ? parse_digits<std::size_t>(rest.substr(1, length - 3)).value() : 0;
    if (rest[0] == '$' && has_parts) length += parts + 2;
    if (length > rest.size()) break;
    stream.values_awaited += (rest[0] == '*' ? static_cast<std::int64_t>(parts) : 0) - 1;
    input.consume(length);
  }
}

void fill(int port, std::uint64_t first, std::uint64_t count, std::size_t value_size,
          const std::vector<std::string>& options) {
  std::vector<std::string> words = {"SET", std::string(kKeyPattern), std::string(value_size, 'v')};
  words.insert(words.end(), options.begin(), options.end());
  Workload workload({words}, {in_order(first)});
  Load(port, 4, 32).run(workload, count);
}

}  // namespace winnow::bench
