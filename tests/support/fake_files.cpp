#include "support/fake_files.h"

#include <filesystem>

#include "winnow/base/glob.h"

namespace winnow::test {
namespace {

constexpr ErrorText kMissing{"No such file or directory"};
constexpr ErrorText kFull{"No space left on device"};

struct FakeMapping final : MappedFile {
  std::string_view bytes() const override { return {copy.data(), copy.size()}; }
  void release_before(std::size_t /*offset*/) override {}

  std::vector<char> copy;
};

struct FakeClaim final : PathClaim {
  FakeClaim(std::set<std::string>& claimed, std::string own) : all(claimed), path(std::move(own)) {}
  ~FakeClaim() override { all.erase(path); }

  std::set<std::string>& all;
  std::string path;
};

}  // namespace

class FakeFiles::OpenFile final : public File {
 public:
  OpenFile(FakeFiles& files, std::string name) : path(std::move(name)), files_(files) { files_.open_.insert(this); }
  ~OpenFile() override { files_.open_.erase(this); }

  Status write(std::uint64_t offset, std::string_view bytes) override {
    const std::string_view fitting = bytes.substr(0, files_.room);
    files_.room -= fitting.size();
    files_.synced_sizes_.try_emplace(path, data().size());
    data().replace(offset, fitting.size(), fitting);
    return fitting.size() == bytes.size() ? Status() : kFull;
  }
  Status read(std::uint64_t offset, std::span<char> into) override {
    return data().copy(into.data(), into.size(), offset) == into.size() ? Status()
                                                                        : ErrorText{"The file ends too soon"};
  }
  Result<std::unique_ptr<MappedFile>> map() override {
    auto mapping = std::make_unique<FakeMapping>();
    mapping->copy.assign(data().begin(), data().end());
    return std::unique_ptr<MappedFile>(std::move(mapping));
  }
  Status truncate(std::uint64_t size) override {
    data().resize(size);
    return {};
  }
  Status sync() override {
    if (files_.syncs_fail) return ErrorText{"Input/output error"};
    files_.synced_sizes_.erase(path);
    return {};
  }
  void write_back(std::uint64_t /*end*/) override {}

  std::string path;  // Empty once it is removed.
  std::string unnamed;

 private:
  std::string& data() { return path.empty() ? unnamed : files_.contents[path]; }

  FakeFiles& files_;
};

Result<std::string> FakeFiles::read(const std::string& path) {
  if (!contents.contains(path)) return kMissing;
  return contents[path];
}

Status FakeFiles::replace(const std::string& path, std::string_view text) {
  if (text.size() > room) return kFull;
  remove(path);
  contents[path] = text;
  return {};
}

std::vector<std::string> FakeFiles::matching(const std::string& pattern) {
  std::vector<std::string> found = paths();
  std::erase_if(found, [&](const std::string& path) { return !glob_matches(pattern, path); });
  return found;
}

Result<std::shared_ptr<File>> FakeFiles::open(const std::string& path, Opening opening) {
  if (opening == Opening::Empty) contents[path].clear();
  if (!contents.contains(path)) return kMissing;
  return std::shared_ptr<File>(std::make_shared<OpenFile>(*this, path));
}

Result<std::shared_ptr<File>> FakeFiles::open_nameless(const std::string& /*folder*/) {
  return std::shared_ptr<File>(std::make_shared<OpenFile>(*this, ""));
}

Result<std::optional<std::uint64_t>> FakeFiles::size_of(const std::string& path) {
  return contents.contains(path) ? std::optional<std::uint64_t>(contents[path].size()) : std::nullopt;
}

Result<std::vector<std::string>> FakeFiles::names_in(const std::string& folder) {
  std::vector<std::string> names;
  for (const std::filesystem::path path : paths()) {
    if (path.parent_path() == folder) names.push_back(path.filename());
  }
  return names;
}

Status FakeFiles::rename(const std::string& from, const std::string& to) {
  if (!contents.contains(from)) return kMissing;
  remove(to);
  contents[to] = std::move(contents.extract(from).mapped());
  if (const auto unsynced = synced_sizes_.extract(from)) synced_sizes_[to] = unsynced.mapped();
  for (OpenFile* file : open_) {
    if (file->path == from) file->path = to;
  }
  return {};
}

void FakeFiles::remove(const std::string& path) {
  for (OpenFile* file : open_) {
    if (file->path == path) file->unnamed = contents[std::exchange(file->path, {})];
  }
  contents.erase(path);
  synced_sizes_.erase(path);
}

Result<std::unique_ptr<PathClaim>> FakeFiles::claim(const std::string& path) {
  if (!claimed_.insert(path).second) return ErrorText{"Another server is using it"};
  return std::unique_ptr<PathClaim>(std::make_unique<FakeClaim>(claimed_, path));
}

std::vector<std::string> FakeFiles::paths() const {
  std::vector<std::string> all;
  for (const auto& [path, text] : contents) all.push_back(path);
  return all;
}

FakeFiles::Contents FakeFiles::after_power_loss() const {
  Contents left = contents;
  for (auto& [path, text] : left) {
    if (const auto synced = synced_sizes_.find(path); synced != synced_sizes_.end())
      text.resize(std::min(text.size(), synced->second));
  }
  return left;
}

void FakeFiles::reset_to(Contents files) {
  contents = std::move(files);
  synced_sizes_.clear();
}

}  // namespace winnow::test
