#include "winnow/base/files.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "winnow/base/descriptor.h"

namespace winnow {
namespace {

bool write_durably(const Descriptor& file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = ::write(file.get(), contents.data(), contents.size());
    if (written < 0) return false;
    contents.remove_prefix(static_cast<std::size_t>(written));
  }
  return ::fsync(file.get()) == 0;
}

}  // namespace

Status last_system_error() { return ErrorText{std::generic_category().message(errno)}; }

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
  const Descriptor file(::mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return last_system_error();

  struct stat old{};
  const mode_t mode = ::stat(target.c_str(), &old) == 0 ? old.st_mode : 0644;
  if (::fchmod(file.get(), mode) != 0 || !write_durably(file, contents) ||
      ::rename(temporary.c_str(), target.c_str()) != 0) {
    Status failure = last_system_error();
    ::unlink(temporary.c_str());
    return failure;
  }
  const Descriptor folder(::open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  return folder && ::fsync(folder.get()) == 0 ? Status() : last_system_error();
}

std::vector<std::string> LocalFileSystem::matching(const std::string& pattern) {
  glob_t found{};
  ::glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return paths;
}

}  // namespace winnow
