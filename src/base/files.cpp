#include "winnow/base/files.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "winnow/base/bytes.h"
#include "winnow/base/descriptor.h"
#include "winnow/base/hash.h"
#include "winnow/base/process.h"
#include "winnow/base/text.h"

namespace winnow {
namespace {

Status status_of(int result) { return result == 0 ? Status() : last_system_error(); }

Descriptor open_folder_of(const std::string& path) {
  return Descriptor(::open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
}

Status sync_folder_of(const std::string& path) {
  const Descriptor folder = open_folder_of(path);
  return folder ? status_of(::fsync(folder.get())) : last_system_error();
}

class LocalMapping final : public MappedFile {
 public:
  LocalMapping(void* start, std::size_t size) : start_(start), size_(size) {}
  ~LocalMapping() override { ::munmap(start_, size_); }

  std::string_view bytes() const override { return {static_cast<const char*>(start_), size_}; }
  void release_before(std::size_t offset) override {
    const std::size_t end = offset - offset % system_page_size();
    if (end < released_) released_ = 0;  // It is being read again.
    if (end < released_ + kMiB) return;
    ::madvise(static_cast<char*>(start_) + released_, end - released_, MADV_DONTNEED);
    released_ = end;
  }

 private:
  void* start_;
  std::size_t size_;
  std::size_t released_ = 0;
};

class LocalFile final : public File {
 public:
  explicit LocalFile(Descriptor file) : file_(std::move(file)) {}

  Status write(std::uint64_t offset, std::string_view bytes) override {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t size =
          ::pwrite(file_.get(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
      if (size < 0) return last_system_error();
      done += static_cast<std::size_t>(size);
    }
    return {};
  }

  Status read(std::uint64_t offset, std::span<char> room) override {
    const ssize_t size = ::pread(file_.get(), room.data(), room.size(), static_cast<off_t>(offset));
    if (size < 0) return last_system_error();
    return size == std::ssize(room) ? Status() : ErrorText{"The file ends too soon"};
  }

  Result<std::unique_ptr<MappedFile>> map() override {
    const off_t end = ::lseek(file_.get(), 0, SEEK_END);
    const auto size = static_cast<std::size_t>(end);
    void* start = end <= 0 ? nullptr : ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file_.get(), 0);
    if (end < 0 || start == MAP_FAILED) return last_system_error();
    ::madvise(start, size, MADV_SEQUENTIAL);
    return std::unique_ptr<MappedFile>(std::make_unique<LocalMapping>(start, size));
  }

  Status truncate(std::uint64_t size) override { return status_of(::ftruncate(file_.get(), static_cast<off_t>(size))); }
  Status sync() override { return status_of(::fdatasync(file_.get())); }

  void write_back(std::uint64_t end) override {
    ::posix_fadvise(file_.get(), 0, static_cast<off_t>(end), POSIX_FADV_DONTNEED);
  }

 private:
  Descriptor file_;
};

struct LocalClaim final : PathClaim {
  Descriptor folder;
};

}  // namespace

std::string path_in(std::string_view folder, std::string_view name) {
  return (std::filesystem::path(folder) / name).lexically_normal();
}

Status last_system_error() { return ErrorText{std::generic_category().message(errno)}; }

Status failure_at(std::string_view path, std::string_view cause) { return fail("{}: {}", quote_word(path), cause); }

Result<std::string> LocalFileSystem::read(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return last_system_error();
  std::string contents;
  char chunk[4096];
  while (const ssize_t size = ::read(file.get(), chunk, sizeof chunk)) {
    if (size < 0) return last_system_error();
    contents.append(chunk, static_cast<std::size_t>(size));
  }
  return contents;
}

Status LocalFileSystem::replace(const std::string& path, std::string_view contents) {
  // Renaming over a symbolic link would cut it off from its target.
  std::error_code error;
  const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
  if (error) return ErrorText{error.message()};

  std::string temporary = target.string() + ".XXXXXX";
  Descriptor descriptor(::mkostemp(temporary.data(), O_CLOEXEC));
  if (!descriptor) return last_system_error();

  struct stat old{};
  Status status = status_of(::fchmod(descriptor.get(), ::stat(target.c_str(), &old) == 0 ? old.st_mode : 0644));
  LocalFile file(std::move(descriptor));
  if (status) status = file.write(0, contents);
  if (status) status = file.sync();
  if (status) status = rename(temporary, target);
  if (!status) remove(temporary);
  return status;
}

std::vector<std::string> LocalFileSystem::matching(const std::string& pattern) {
  glob_t found{};
  ::glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return paths;
}

Result<std::shared_ptr<File>> LocalFileSystem::open(const std::string& path, Opening opening) {
  constexpr int kModes[] = {O_RDONLY, O_RDWR, O_RDWR | O_CREAT | O_TRUNC};
  Descriptor file(::open(path.c_str(), kModes[static_cast<std::size_t>(opening)] | O_CLOEXEC, 0644));
  if (!file) return last_system_error();
  return std::shared_ptr<File>(std::make_shared<LocalFile>(std::move(file)));
}

Result<std::shared_ptr<File>> LocalFileSystem::open_nameless(const std::string& folder) {
  std::string path = path_in(folder, "winnow-XXXXXX");
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file) return last_system_error();
  remove(path);
  return std::shared_ptr<File>(std::make_shared<LocalFile>(std::move(file)));
}

Result<std::optional<std::uint64_t>> LocalFileSystem::size_of(const std::string& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error && error != std::errc::no_such_file_or_directory) return ErrorText{error.message()};
  return error ? std::nullopt : std::optional(size);
}

Result<std::vector<std::string>> LocalFileSystem::names_in(const std::string& folder) {
  std::error_code error;
  std::vector<std::string> names;
  for (std::filesystem::directory_iterator at(folder, error); at != end(at); at.increment(error))
    names.push_back(at->path().filename());
  if (error && error != std::errc::no_such_file_or_directory) return ErrorText{error.message()};
  return names;
}

Status LocalFileSystem::rename(const std::string& from, const std::string& to) {
  return ::rename(from.c_str(), to.c_str()) == 0 ? sync_folder_of(to) : last_system_error();
}

Status LocalFileSystem::make_folder(const std::string& path) {
  return ::mkdir(path.c_str(), 0755) == 0 || errno == EEXIST ? sync_folder_of(path) : last_system_error();
}

void LocalFileSystem::remove(const std::string& path) { ::unlink(path.c_str()); }

// The lock is on a byte of the folder, chosen by the name, so it needs no file of its own and outlasts renames.
// A folder takes only shared locks, so each claimant takes one and then looks for another's.
Result<std::unique_ptr<PathClaim>> LocalFileSystem::claim(const std::string& path) {
  auto claim = std::make_unique<LocalClaim>();
  claim->folder = open_folder_of(path);
  const std::string name = std::filesystem::path(path).filename();
  const auto byte = static_cast<off_t>(XXH3_64bits(name.data(), name.size()) >> 2);
  flock ours{.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  flock other{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  const int folder = claim->folder.get();
  if (folder < 0 || ::fcntl(folder, F_OFD_SETLK, &ours) != 0 || ::fcntl(folder, F_OFD_GETLK, &other) != 0)
    return last_system_error();
  if (other.l_type != F_UNLCK) return ErrorText{"Another server is using it"};
  return std::unique_ptr<PathClaim>(std::move(claim));
}

}  // namespace winnow
