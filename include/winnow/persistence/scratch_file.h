#pragma once

#include <atomic>

#include "winnow/base/files.h"

namespace winnow {

// A file without a name, which is made at the first write and is gone when this is. One thread writes it, and any
// may read what size() has shown. After a failed write, every other fails too.
class ScratchFile final : public File {
 public:
  ScratchFile(FileSystem& files, std::string folder) : files_(files), folder_(std::move(folder)) {}

  std::uint64_t size() const { return size_; }

  Status write(std::uint64_t offset, std::string_view bytes) override {
    if (!failure_.empty()) return ErrorText{failure_};
    if (const Status written = open_and_write(offset, bytes); !written) {
      failure_ = failure_at(folder_, written.message()).message();
      return ErrorText{failure_};
    }
    size_ = offset + bytes.size();
    return {};
  }
  Status read(std::uint64_t offset, std::span<char> room) override { return file_->read(offset, room); }
  Result<std::unique_ptr<MappedFile>> map() override {
    if (Status opened = write(size_, ""); !opened) return opened;
    return file_->map();
  }
  Status truncate(std::uint64_t size) override { return file_->truncate(size_ = size); }

  // Nothing in it has to outlast the process.
  Status sync() override { return {}; }
  void write_back(std::uint64_t /*end*/) override {}

 private:
  Status open_and_write(std::uint64_t offset, std::string_view bytes) {
    if (file_ == nullptr) {
      Result<std::shared_ptr<File>> file = files_.open_nameless(folder_);
      if (!file) return file.error();
      file_ = *file;
    }
    return file_->write(offset, bytes);
  }

  FileSystem& files_;
  const std::string folder_;
  std::shared_ptr<File> file_;
  std::atomic<std::uint64_t> size_ = 0;
  std::string failure_;
};

}  // namespace winnow
