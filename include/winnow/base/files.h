#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "winnow/base/pinned.h"
#include "winnow/base/status.h"

// Throughout, a failure's message is the cause alone, such as "No such file or directory".

namespace winnow {

// A whole file, for reading once from start to end.
class MappedFile : Pinned {
 public:
  virtual ~MappedFile() = default;

  virtual std::string_view bytes() const = 0;
  // Takes what has been read out of the process's resident memory. It stays readable.
  virtual void release_before(std::size_t offset) = 0;
};

// An open file, which threads may share.
class File : Pinned {
 public:
  virtual ~File() = default;

  // After a failure, any first part of the bytes may have been written.
  virtual Status write(std::uint64_t offset, std::string_view bytes) = 0;
  // Fills all of `room`, or fails.
  virtual Status read(std::uint64_t offset, std::span<char> room) = 0;
  virtual Result<std::unique_ptr<MappedFile>> map() = 0;
  virtual Status truncate(std::uint64_t size) = 0;
  virtual Status sync() = 0;
  // For a file that is written once from start to end: sends the bytes before `end` on their way to the disk, and
  // stops caching those that have arrived.
  virtual void write_back(std::uint64_t end) = 0;
};

// The right to write to a path, for as long as this object and its process last.
class PathClaim : Pinned {
 public:
  virtual ~PathClaim() = default;
};

// Any thread may call it.
class FileSystem : Pinned {
 public:
  enum class Opening : std::uint8_t { ReadOnly, Existing, Empty };

  virtual ~FileSystem() = default;

  virtual Result<std::string> read(const std::string& path) = 0;
  // Leaves either the old file or the new one, also after a crash. Keeps the old one's permissions.
  // A crash may also leave a file whose name has a dot and six more characters.
  virtual Status replace(const std::string& path, std::string_view contents) = 0;
  // The paths that match a shell pattern, sorted.
  virtual std::vector<std::string> matching(const std::string& pattern) = 0;

  virtual Result<std::shared_ptr<File>> open(const std::string& path, Opening opening) = 0;
  virtual Result<std::shared_ptr<File>> open_nameless(const std::string& folder) = 0;
  // Nothing if there is no such file.
  virtual Result<std::optional<std::uint64_t>> size_of(const std::string& path) = 0;
  // Empty if there is no such folder.
  virtual Result<std::vector<std::string>> names_in(const std::string& folder) = 0;

  // Both have reached the disk when they return. The folder may exist already.
  virtual Status rename(const std::string& from, const std::string& to) = 0;
  virtual Status make_folder(const std::string& path) = 0;
  // Does nothing if it cannot.
  virtual void remove(const std::string& path) = 0;

  // The path need not exist, but its folder must.
  virtual Result<std::unique_ptr<PathClaim>> claim(const std::string& path) = 0;
};

class LocalFileSystem final : public FileSystem {
 public:
  Result<std::string> read(const std::string& path) override;
  Status replace(const std::string& path, std::string_view contents) override;
  std::vector<std::string> matching(const std::string& pattern) override;
  Result<std::shared_ptr<File>> open(const std::string& path, Opening opening) override;
  Result<std::shared_ptr<File>> open_nameless(const std::string& folder) override;
  Result<std::optional<std::uint64_t>> size_of(const std::string& path) override;
  Result<std::vector<std::string>> names_in(const std::string& folder) override;
  Status rename(const std::string& from, const std::string& to) override;
  Status make_folder(const std::string& path) override;
  void remove(const std::string& path) override;
  Result<std::unique_ptr<PathClaim>> claim(const std::string& path) override;
};

std::string path_in(std::string_view folder, std::string_view name);
// The system's words for the current errno.
Status last_system_error();
// Puts the path before a failure's cause.
Status failure_at(std::string_view path, std::string_view cause);

}  // namespace winnow
