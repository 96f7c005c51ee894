#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "winnow/base/descriptor.h"
#include "winnow/base/pinned.h"
#include "winnow/base/status.h"

// What a server asks of the operating system around it.
namespace winnow {

// Raises the limit on open files as far as needed or possible. Returns how many of `clients` it then allows.
int make_room_for_clients(int clients);

// glibc would otherwise come to keep freed buffers of up to 32 MB resident, long after their clients have gone.
void return_large_buffers_to_the_kernel();

// Changes the working directory, and makes `path` absolute.
Status enter_directory(std::string& path);

// Tells systemd, if it is listening, of a state such as "READY=1".
void notify_supervisor(std::string_view state);

// Moves the process to the background. The foreground one exits only at complete() or at this one's exit, so
// whoever started it sees its errors and its status, and may connect as soon as it returns.
class Detachment : Pinned {
 public:
  explicit Detachment(bool wanted);
  void complete();

 private:
  Descriptor to_foreground_;
};

// Holds the process id in a file while it exists. As in Redis, failing to write one is only logged.
class PidFile : Pinned {
 public:
  explicit PidFile(const std::string& path);
  ~PidFile();

 private:
  std::filesystem::path written_;
};

// Starting makes megabytes of code resident, of which most never runs again. What does run comes
// back from the page cache.
void release_start_up_code();

}  // namespace winnow
