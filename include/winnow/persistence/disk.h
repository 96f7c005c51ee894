#pragma once

#include <memory>

#include "winnow/base/files.h"
#include "winnow/base/worker.h"

namespace winnow {

// The files, and the threads that wait for them so that the loop never does.
struct Disk {
  FileSystem& files;
  std::unique_ptr<Worker> saver;
  // Apart, so that neither a snapshot nor a slow sync holds up the replies that wait for an append.
  std::unique_ptr<Worker> appender;
  std::unique_ptr<Worker> syncer;
};

}  // namespace winnow
