#include "bench/load.h"

#include <sys/epoll.h>
#include <sys/socket.h>

#include <array>
#include <cmath>
#include <deque>
#include <span>
#include <stdexcept>

#include "winnow/base/numbers.h"
#include "winnow/base/text.h"

namespace winnow::bench {
namespace {

// It never sleeps, so that a slower server does not also pay for waking the load.
template <typename Visit>
void for_each_event(const Descriptor& poll_set, Visit visit) {
  std::array<epoll_event, 64> events;
  const int count = ::epoll_wait(poll_set.get(), events.data(), events.size(), 0);
  for (const epoll_event& event : std::span(events).first(static_cast<std::size_t>(std::max(count, 0))))
    visit(event.data.u64);
}

}  // namespace

Workload::Workload(const Commands& commands, const std::vector<Numbers>& numbers, Form form)
    : replies_(commands.size()) {
  for (const auto& words : commands)
    bytes_ += form == Form::Inline ? join(words, " ") + "\r\n" : harness::encode_request(words);
  for (std::size_t at = bytes_.find('#'); at != std::string::npos; at = bytes_.find('#', at)) {
    const std::size_t width = bytes_.find_first_not_of('#', at) - at;
    bytes_.replace(at, width, width, '0');
    fields_.push_back({at + width, width, numbers.at(fields_.size())});
  }
}

std::uint64_t Workload::draw(const Numbers& numbers) {
  if (numbers.uses_each != 0) return made_ / numbers.uses_each % numbers.count;
  if (!numbers.is_skewed) return random_.below(numbers.count);
  const double share = static_cast<double>(random_.next() >> 11) * 0x1p-53;
  return static_cast<std::uint64_t>(std::pow(static_cast<double>(numbers.count), share));
}

void Workload::append_request(ByteBuffer& output) {
  char* start = output.reserve(bytes_.size());
  output.commit(copy_bytes(start, bytes_));
  for (const auto& [end, width, numbers] : fields_) {
    std::uint64_t number = numbers.first + draw(numbers);
    for (std::size_t at = end; number != 0 && at > end - width; number /= 10)
      start[--at] = static_cast<char>('0' + number % 10);
  }
  ++made_;
}

Load::Load(const Connector& connect, int connections, int pipeline, bool uses_tls)
    : pipeline_(static_cast<std::uint64_t>(pipeline)) {
  const std::shared_ptr<SSL_CTX> context(uses_tls ? SSL_CTX_new(TLS_client_method()) : nullptr, SSL_CTX_free);
  for (int i = 0; i < connections; ++i) {
    Stream& stream = streams_.emplace_back(Stream{connect()});
    if (!uses_tls) continue;
    stream.tls.reset(SSL_new(context.get()), SSL_free);
    SSL_set_fd(stream.tls.get(), stream.connection.descriptor());
    if (SSL_connect(stream.tls.get()) != 1) throw std::runtime_error("the TLS handshake failed");
  }
}

void Load::greet(Workload greeting) {
  for (Stream& stream : streams_) send_batch(stream, greeting, 1);
  for (Stream& stream : streams_) {
    while (stream.values_awaited > 0) receive(stream);
  }
}

void Load::add_listener(harness::Connection connection, Workload& request) {
  send_batch(streams_.emplace_back(Stream{std::move(connection), Role::Listener}), request, 1);
}

void Load::add_latecomer(harness::Connection connection, Workload& request) {
  send_batch(streams_.emplace_back(Stream{std::move(connection), Role::Latecomer}), request, 1);
}

Descriptor Load::watch_streams() {
  Descriptor poll_set(::epoll_create1(EPOLL_CLOEXEC));
  for (std::size_t index = 0; index < streams_.size(); ++index) {
    epoll_event event{EPOLLIN, {.u64 = index}};
    ::epoll_ctl(poll_set.get(), EPOLL_CTL_ADD, streams_[index].connection.descriptor(), &event);
  }
  return poll_set;
}

std::uint64_t Load::run(Workload& workload, std::uint64_t requests, Nanos duration) {
  const Descriptor poll_set = watch_streams();
  const SystemClock clock;
  const Nanos end = clock.steady() + duration;
  std::uint64_t sent = 0;
  std::size_t busy = 0;
  const auto send_more = [&](Stream& stream) {
    const std::uint64_t batch = std::min(pipeline_, requests - sent);
    busy -= std::exchange(stream.is_busy, batch > 0) ? 1U : 0U;
    if (batch == 0) return;
    send_batch(stream, workload, batch);
    sent += batch;
    ++busy;
  };

  for (Stream& stream : streams_) {
    if (stream.role == Role::Counted) send_more(stream);
  }
  while (busy > 0) {
    if (clock.steady() >= end) requests = sent;
    for_each_event(poll_set, [&](std::size_t index) {
      Stream& stream = streams_[index];
      receive(stream);
      if (stream.values_awaited > 0) return;
      if (stream.role == Role::Counted) send_more(stream);
      if (stream.role == Role::Latecomer) send_batch(stream, workload, 1);
    });
  }
  return sent;
}

std::vector<double> Load::run_at_rate(Workload& workload, double per_second, Nanos duration) {
  const Descriptor poll_set = watch_streams();
  const SystemClock clock;
  const Nanos start = clock.steady();
  const auto count = static_cast<std::size_t>(per_second * static_cast<double>(duration) / kSecond);
  const auto due_time = [&](std::size_t request) {
    return start + static_cast<Nanos>(static_cast<double>(request) * kSecond / per_second);
  };

  std::vector<std::deque<std::size_t>> unanswered(streams_.size());
  std::vector<double> waits;
  waits.reserve(count);
  for (std::size_t sent = 0; waits.size() < count;) {
    for (int burst = 0; burst < 32 && sent < count && due_time(sent) <= clock.steady(); ++burst, ++sent) {
      send_batch(streams_[sent % streams_.size()], workload, 1);
      unanswered[sent % streams_.size()].push_back(sent);
    }
    for_each_event(poll_set, [&](std::size_t index) {
      receive(streams_[index]);
      const std::size_t left =
          divide_up(static_cast<std::size_t>(streams_[index].values_awaited), workload.replies_per_request());
      for (; unanswered[index].size() > left; unanswered[index].pop_front())
        waits.push_back(static_cast<double>(clock.steady() - due_time(unanswered[index].front())));
    });
  }
  return waits;
}

void Load::send_batch(Stream& stream, Workload& workload, std::uint64_t requests) {
  for (std::uint64_t i = 0; i < requests; ++i) workload.append_request(output_);
  stream.values_awaited += static_cast<std::int64_t>(requests * workload.replies_per_request());
  while (!output_.empty()) {
    const ssize_t size = stream.tls != nullptr
                             ? SSL_write(stream.tls.get(), output_.view().data(), static_cast<int>(output_.size()))
                             : ::send(stream.connection.descriptor(), output_.view().data(), output_.size(),
                                      MSG_NOSIGNAL | MSG_DONTWAIT);
    // Sleeping here would make the server pay for the waking too.
    if (size < 0 && errno == EAGAIN) continue;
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
  if (stream.role == Role::Listener) return;
  input.commit(room + size);

  while (true) {
    const std::string_view rest = input.view();
    std::size_t length = 0;
    while (length < rest.size() && rest[length] != '\n') ++length;
    if (length++ == rest.size()) break;
    if (rest[0] == '-' && !(accepts_oom && rest.starts_with("-OOM")))
      throw std::runtime_error(std::string(rest.substr(0, length)));

    const char marker = rest[0];
    const bool is_text = marker == '$' || marker == '=';
    const bool has_parts =
        (is_text || marker == '*' || marker == '%' || marker == '~' || marker == '>') && rest[1] != '-';
    const std::size_t parts = has_parts ? parse_digits<std::size_t>(rest.substr(1, length - 3)).value() : 0;
    if (is_text && has_parts) length += parts + 2;
    if (length > rest.size()) {
      input.reserve(length - rest.size());
      break;
    }
    // A push answers nothing.
    stream.values_awaited += static_cast<std::int64_t>(is_text         ? 0
                                                       : marker == '%' ? 2 * parts
                                                                       : parts) -
                             (marker == '>' ? 0 : 1);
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
