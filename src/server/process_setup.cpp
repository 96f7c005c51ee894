#include "winnow/server/process_setup.h"

#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <fstream>
#include <span>

#include "winnow/base/bytes.h"
#include "winnow/base/files.h"
#include "winnow/base/log.h"
#include "winnow/base/text.h"

namespace winnow {

int make_room_for_clients(int clients) {
  constexpr rlim_t kOwnFiles = 32;
  const rlim_t wanted = static_cast<rlim_t>(clients) + kOwnFiles;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_cur < wanted) {
    const rlimit raised{std::min(wanted, limit.rlim_max), limit.rlim_max};
    if (::setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  }
  return static_cast<int>(std::clamp(limit.rlim_cur, kOwnFiles + 1, wanted) - kOwnFiles);
}

void return_large_buffers_to_the_kernel() {
  ::mallopt(M_MMAP_THRESHOLD, 3 * kMiB);
  // With less, the buffers of a hundred busy subscribers are given back and taken again at every turn.
  ::mallopt(M_TRIM_THRESHOLD, 16 * kMiB);
}

Status enter_directory(std::string& path) {
  if (::chdir(path.c_str()) != 0) return last_system_error();
  path = std::filesystem::current_path();
  return {};
}

void notify_supervisor(std::string_view state) {
  const char* variable = std::getenv("NOTIFY_SOCKET");
  const std::string_view path = variable == nullptr ? "" : variable;
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return;
  path.copy(address.sun_path, path.size());
  if (path[0] == '@') address.sun_path[0] = '\0';  // The abstract namespace.

  const Descriptor socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size());
  if (::sendto(socket.get(), state.data(), state.size(), 0, reinterpret_cast<const sockaddr*>(&address), size) < 0) {
    log::warning("Cannot notify systemd: {}", last_system_error().message());
  }
}

Detachment::Detachment(bool wanted) {
  if (!wanted) return;
  int ends[2];
  const pid_t child = ::pipe2(ends, O_CLOEXEC) == 0 ? ::fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot run in the background");

  const Descriptor from_background(ends[0]);
  to_foreground_ = Descriptor(ends[1]);
  if (child == 0) {
    ::setsid();
    return;
  }
  to_foreground_ = Descriptor();
  char ready = 0;
  if (::read(from_background.get(), &ready, 1) == 1) ::_exit(0);
  ::waitpid(child, nullptr, 0);
  ::_exit(1);
}

void Detachment::complete() {
  if (!to_foreground_) return;
  const Descriptor nowhere(::open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere.get(), stream);
  if (::write(to_foreground_.get(), "", 1) != 1) log::verbose("The process that started the server is gone");
  to_foreground_ = Descriptor();
}

PidFile::PidFile(const std::string& path) {
  if (path.empty()) return;
  if (std::ofstream(path) << ::getpid() << '\n' << std::flush) written_ = std::filesystem::absolute(path);
  else log::warning("Cannot write the pid file {}: {}", quote_word(path), last_system_error().message());
}

PidFile::~PidFile() {
  if (!written_.empty()) ::unlink(written_.c_str());
}

void release_start_up_code() {
  const auto release = [](dl_phdr_info* library, std::size_t /*size*/, void* /*context*/) {
    // The kernel's own code has a name that is no path, and the program has none.
    if (library->dlpi_name[0] != '/' && library->dlpi_name[0] != '\0') return 0;
    const auto page = static_cast<std::uintptr_t>(::getpagesize());
    for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
      const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
      const std::uintptr_t first = (start + page - 1) / page * page;
      const std::uintptr_t end = (start + segment.p_filesz) / page * page;
      if (first < end) ::madvise(std::bit_cast<void*>(first), end - first, MADV_DONTNEED);
    }
    return 0;
  };
  ::dl_iterate_phdr(release, nullptr);
}

}  // namespace winnow
