#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "winnow/base/pinned.h"
#include "winnow/base/status.h"

namespace winnow {

// A failure's message is the cause alone, such as "No such file or directory".
class FileSystem : Pinned {
 public:
  virtual ~FileSystem() = default;

  virtual Result<std::string> read(const std::string& path) = 0;
  // Leaves either the old file or the new one, also after a crash. Keeps the old one's permissions.
  virtual Status replace(const std::string& path, std::string_view contents) = 0;
  // The paths that match a shell pattern, sorted.
  virtual std::vector<std::string> matching(const std::string& pattern) = 0;
};

class LocalFileSystem final : public FileSystem {
 public:
  Result<std::string> read(const std::string& path) override;
  Status replace(const std::string& path, std::string_view contents) override;
  std::vector<std::string> matching(const std::string& pattern) override;
};

// The system's words for the current errno.
Status last_system_error();

}  // namespace winnow
