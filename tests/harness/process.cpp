#include "harness/process.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <thread>

#include "winnow/base/bytes.h"
#include "winnow/base/descriptor.h"
#include "winnow/base/files.h"

namespace winnow::harness {
namespace {

constexpr std::string_view kOutputFile = "output.log";

pid_t spawn(std::vector<std::string> command, const TemporaryFolder& folder) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  const Descriptor output(::open((folder / kOutputFile).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  const std::string directory = folder.path();

  const pid_t child = ::fork();
  if (child < 0) throw std::runtime_error("cannot start " + command[0]);
  if (child > 0) return child;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(output.get(), STDOUT_FILENO);
  ::dup2(output.get(), STDERR_FILENO);
  if (::chdir(directory.c_str()) == 0) ::execvp(words[0], words.data());
  ::perror(words[0]);
  ::_exit(127);
}

std::vector<std::string> server_command(const std::string& program, std::vector<std::string> arguments, int port) {
  const bool has_file = !arguments.empty() && !arguments[0].starts_with("--");
  arguments.insert(arguments.begin() + (has_file ? 1 : 0),
                   {"--port", std::to_string(port), "--bind", "127.0.0.1", "--save", ""});
  arguments.insert(arguments.begin(), program);
  return arguments;
}

int port_for(const std::vector<std::string>& arguments) {
  const auto flag = std::ranges::find(arguments, "--port");
  return flag == arguments.end() ? free_port() : std::stoi(*std::next(flag));
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "winnow-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Process::Process(const std::vector<std::string>& command) : id_(spawn(command, folder_)) {}

Process::~Process() {
  if (is_running()) signal(SIGKILL);
  wait();
}

std::string Process::output() const { return *LocalFileSystem().read(folder_ / kOutputFile); }

void Process::signal(int number) const { ::kill(id_, number); }

bool Process::reap(int options) {
  int status = 0;
  if (status_ < 0 && ::waitpid(id_, &status, options) == id_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_ >= 0;
}

bool Process::is_running() { return !reap(WNOHANG); }

int Process::wait() {
  reap(0);
  return status_;
}

Nanos Process::cpu_time() const {
  clockid_t clock = 0;
  timespec time{};
  if (::clock_getcpuclockid(id_, &clock) != 0 || ::clock_gettime(clock, &time) != 0) {
    throw std::runtime_error("the process is gone:\n" + output());
  }
  return time.tv_sec * kSecond + time.tv_nsec;
}

void Process::forget_peak() const { std::ofstream(fmt::format("/proc/{}/clear_refs", id_)) << 5; }

std::size_t Process::status_bytes(std::string_view label) const {
  std::ifstream status(fmt::format("/proc/{}/status", id_));
  std::string word;
  while (status >> word && word != label) {
  }
  std::size_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * kKiB;
}

ServerProcess::ServerProcess(const std::string& program, const std::vector<std::string>& arguments)
    : ServerProcess(program, arguments, port_for(arguments)) {}

ServerProcess::ServerProcess(const std::string& program, const std::vector<std::string>& arguments, int port)
    : Process(server_command(program, arguments, port)), port_(port) {
  while (!accepts_connections(port)) {
    if (!is_running()) throw std::runtime_error(program + " did not start:\n" + output());
    sleep_for(2 * kMillisecond);
  }
}

Certificate::Certificate() {
  output_of({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
             "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key(), "-out", file()});
}

std::string winnow_program() {
  const char* chosen = std::getenv("WINNOW_SERVER");
  return chosen == nullptr ? WINNOW_BUILT_SERVER : std::filesystem::absolute(chosen).string();
}

bool accepts_connections(int port) {
  const Descriptor probe(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
  return ::connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

int free_port() {
  const Descriptor probe(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  if (::bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      ::getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    throw std::runtime_error("no port is free");
  }
  return ntohs(address.sin_port);
}

std::string output_of(const std::vector<std::string>& command) {
  Process process(command);
  if (process.wait() != 0) throw std::runtime_error(command[0] + " failed:\n" + process.output());
  return process.output();
}

void allow_many_files() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

void pin_to_core(int core) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(static_cast<std::size_t>(core), &cores);
  if (::sched_setaffinity(0, sizeof cores, &cores) != 0) throw std::runtime_error(fmt::format("no core {}", core));
}

void sleep_for(Nanos duration) { std::this_thread::sleep_for(std::chrono::nanoseconds(duration)); }

}  // namespace winnow::harness
