#pragma once

#include <limits>
#include <map>
#include <set>

#include "winnow/base/files.h"

namespace winnow::test {

// A disk in memory, which can be full, fail and lose power.
class FakeFiles final : public FileSystem {
 public:
  using Contents = std::map<std::string, std::string>;

  Result<std::string> read(const std::string& path) override;
  Status replace(const std::string& path, std::string_view text) override;
  std::vector<std::string> matching(const std::string& pattern) override;
  Result<std::shared_ptr<File>> open(const std::string& path, Opening opening) override;
  Result<std::shared_ptr<File>> open_nameless(const std::string& folder) override;
  Result<std::optional<std::uint64_t>> size_of(const std::string& path) override;
  Result<std::vector<std::string>> names_in(const std::string& folder) override;
  Status rename(const std::string& from, const std::string& to) override;
  Status make_folder(const std::string& /*path*/) override { return {}; }
  void remove(const std::string& path) override;
  Result<std::unique_ptr<PathClaim>> claim(const std::string& path) override;

  std::vector<std::string> paths() const;
  // What would be left without all that has not been synced.
  Contents after_power_loss() const;
  void reset_to(Contents files);

  Contents contents;
  std::size_t room = std::numeric_limits<std::size_t>::max();  // Each write uses some up.
  bool syncs_fail = false;

 private:
  class OpenFile;

  std::map<std::string, std::size_t> synced_sizes_;  // A file that is not here is all synced.
  std::set<OpenFile*> open_;
  std::set<std::string> claimed_;
};

}  // namespace winnow::test
