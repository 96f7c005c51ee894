// Winnow without a pipeline, beside a server that does no work.

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>

#include <thread>

#include "bench/bench.h"
#include "winnow/base/bytes.h"

namespace winnow::bench {
namespace {

// Answers each read with the bytes of a GET's reply, on a thread of its own.
class EmptyServer {
 public:
  EmptyServer() {
    const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
    if (::bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(listener_.get(), 128) != 0)
      throw std::runtime_error("the empty server cannot listen");
    watch(listener_.get(), EPOLLIN);
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }

  Nanos cpu_time() {
    clockid_t clock = 0;
    timespec time{};
    ::pthread_getcpuclockid(thread_.native_handle(), &clock);
    ::clock_gettime(clock, &time);
    return time.tv_sec * kSecond + time.tv_nsec;
  }

  const int port = harness::free_port();

 private:
  void watch(int socket, std::uint32_t events) const {
    epoll_event event{events, {.fd = socket}};
    ::epoll_ctl(poll_set_.get(), EPOLL_CTL_ADD, socket, &event);
  }

  void serve(const std::stop_token& stop) {
    harness::pin_to_core(kServerCore);
    const std::string reply = "$32\r\n" + std::string(32, 'v') + "\r\n";
    std::vector<Descriptor> clients;
    std::array<char, kKiB> request{};
    std::array<epoll_event, 128> events{};
    while (!stop.stop_requested()) {
      const int count = ::epoll_wait(poll_set_.get(), events.data(), events.size(), 100);
      for (const epoll_event& event : std::span(events).first(static_cast<std::size_t>(std::max(count, 0)))) {
        if (event.data.fd == listener_.get()) {
          const int client = clients.emplace_back(::accept(listener_.get(), nullptr, nullptr)).get();
          const int on = 1;
          ::setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
          watch(client, EPOLLIN | EPOLLET);
        } else if (::recv(event.data.fd, request.data(), request.size(), 0) > 0) {
          ::send(event.data.fd, reply.data(), reply.size(), MSG_NOSIGNAL);
        }
      }
    }
  }

  Descriptor listener_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  Descriptor poll_set_{::epoll_create1(EPOLL_CLOEXEC)};
  std::jthread thread_;
};

}  // namespace

void measure_floor(const Options& options) {
  constexpr std::uint64_t kStoredKeys = 1'000'000;
  const Contender winnow(options.programs[kWinnow]);
  fill(winnow.port(), 0, kStoredKeys, 32);
  EmptyServer empty;
  Load on_winnow(winnow.port(), 50, 1);
  Load on_empty(empty.port, 50, 1);
  Workload gets({{"GET", std::string(kKeyPattern)}}, {{kStoredKeys}});
  const auto rate_of = [&](Load& load, const std::function<Nanos()>& cpu_time) {
    const Nanos before = cpu_time();
    const auto requests = static_cast<double>(load.run(gets, ~0ULL, options.round_length));
    return requests * kMillisecond / static_cast<double>(cpu_time() - before);
  };

  std::vector<double> own;
  std::vector<double> floor;
  std::vector<double> ratios;
  for (int round = 0; round < 6 * options.rounds; ++round) {
    own.push_back(rate_of(on_winnow, [&] { return winnow.process->cpu_time(); }));
    floor.push_back(rate_of(on_empty, [&] { return empty.cpu_time(); }));
    ratios.push_back(own.back() / floor.back());
  }
  print_heading("The floor, without a pipeline", {"Winnow", "A server that does no work", "Ratio"});
  print_row({"GET", fmt::format("{:.0f} | {:.0f} | {:.2f}", median(own), median(floor), median(ratios))});
}

}  // namespace winnow::bench
