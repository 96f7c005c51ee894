#pragma once

#include "winnow/base/worker.h"
#include "winnow/persistence/scratch_file.h"

namespace winnow {

// A scratch file for which the loop never waits, not even to close it.
class Spool : Pinned {
 public:
  Spool(FileSystem& files, Worker& worker, const std::string& folder)
      : worker_(worker), file_(std::make_shared<ScratchFile>(files, folder)) {}
  ~Spool() {
    worker_.post([file = std::move(file_)] { return Status(); }, [](const Status& /*closed*/) {});
  }

  // For another worker to write, instead of append().
  std::shared_ptr<File> file() const { return file_; }
  std::uint64_t written() const { return file_->size(); }
  std::uint64_t appended() const { return appended_; }

  Awaited<Done> append(std::shared_ptr<const std::string> bytes) {
    const std::uint64_t offset = std::exchange(appended_, appended_ + bytes->size());
    return {worker_, [file = file_, offset, bytes = std::move(bytes)]() -> Result<Done> {
              if (Status outcome = file->write(offset, *bytes); !outcome) return outcome;
              return Done();
            }};
  }

  Awaited<std::string> read(std::uint64_t offset, std::size_t size) const {
    return {worker_, [file = file_, offset, size]() -> Result<std::string> {
              std::string bytes(size, '\0');
              if (Status outcome = file->read(offset, bytes); !outcome) return outcome;
              return bytes;
            }};
  }

  Awaited<std::unique_ptr<MappedFile>> map() const {
    return {worker_, [file = file_] { return file->map(); }};
  }

 private:
  Worker& worker_;
  std::shared_ptr<ScratchFile> file_;
  std::uint64_t appended_ = 0;
};

}  // namespace winnow
