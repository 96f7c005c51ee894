#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "winnow/base/clock.h"

namespace winnow::harness {

// A fresh folder, removed with all that is in it.
class TemporaryFolder : Pinned {
 public:
  TemporaryFolder();
  ~TemporaryFolder();

  std::string operator/(std::string_view name) const { return path_ / name; }
  std::string path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// A child process, killed when this goes. It runs in its own folder, and both of its outputs go to one file.
class Process : Pinned {
 public:
  explicit Process(const std::vector<std::string>& command);
  ~Process();

  pid_t id() const { return id_; }
  const TemporaryFolder& folder() const { return folder_; }
  std::string output() const;

  void signal(int number) const;
  bool is_running();
  // The exit status, or 128 plus the number of the signal that ended it.
  int wait();

  // Of all its threads.
  Nanos cpu_time() const;
  std::size_t resident_bytes() const { return status_bytes("VmRSS:"); }
  // Without the program's code, of which a fault may map 2 MB at once.
  std::size_t resident_data_bytes() const { return status_bytes("RssAnon:"); }
  std::size_t peak_resident_bytes() const { return status_bytes("VmHWM:"); }
  void forget_peak() const;

 private:
  std::size_t status_bytes(std::string_view label) const;
  bool reap(int options);

  TemporaryFolder folder_;
  pid_t id_;
  int status_ = -1;
};

// A Redis-like server on a free loopback port, unless the arguments have --port. It is accepting clients once
// constructed.
class ServerProcess : public Process {
 public:
  explicit ServerProcess(const std::string& program, const std::vector<std::string>& arguments = {});
  int port() const { return port_; }

 private:
  ServerProcess(const std::string& program, const std::vector<std::string>& arguments, int port);

  int port_;
};

// A self-signed certificate for 127.0.0.1, which serves as its own authority.
class Certificate {
 public:
  Certificate();
  std::string file() const { return folder_ / "certificate"; }
  std::string key() const { return folder_ / "key"; }
  // A server's flags for using it.
  std::vector<std::string> flags(int port) const {
    return {
        "--tls-port", std::to_string(port), "--tls-cert-file", file(), "--tls-key-file", key(), "--tls-ca-cert-file",
        file()};
  }

 private:
  TemporaryFolder folder_;
};

// The one that was built with the tests, unless WINNOW_SERVER names another.
std::string winnow_program();
int free_port();
bool accepts_connections(int port);
// Runs a program to its end and returns its output.
std::string output_of(const std::vector<std::string>& command);
// Children started afterwards inherit these two.
void allow_many_files();
void pin_to_core(int core);
void sleep_for(Nanos duration);

}  // namespace winnow::harness
