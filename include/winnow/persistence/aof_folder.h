#pragma once

#include <optional>
#include <string>
#include <vector>

#include "winnow/base/files.h"
#include "winnow/config/settings.h"

namespace winnow {

// The files that make up an append-only file: a base, and the increments that are replayed over it.
struct Manifest {
  struct Part {
    std::string name;
    std::int64_t sequence = 0;
  };

  std::optional<Part> base;
  std::vector<Part> increments;

  bool empty() const { return !base && increments.empty(); }
  // In the order of loading.
  std::vector<std::string> names() const;
};

// Redis 7's layout of an append-only file. Only the manifest makes a file count, so replacing it switches from one
// whole set to another. Any thread may use a copy. A failure's message names the file.
class AofFolder {
 public:
  AofFolder(const Settings& settings, FileSystem& files);

  std::string path_of(std::string_view name) const { return path_in(folder_, name); }
  // Where Redis kept everything before version 7.
  const std::string& single_file_path() const { return single_file_path_; }

  // Creates the folder if need be.
  Result<std::unique_ptr<PathClaim>> claim() const;
  // Empty if there is none, which is a failure if there are files that it should list.
  Result<Manifest> read_manifest() const;
  Status write_manifest(const Manifest& manifest) const;
  // Says that the files to come are worth nothing until there is a manifest.
  Status mark_unfinished() const;

  Manifest::Part next_base(const Manifest& manifest) const;
  Manifest::Part next_increment(const Manifest& manifest) const;

  // Removes what rewrites have left behind or outdated.
  void sweep(const Manifest& manifest) const;
  // Changes with every write to the append-only file. Empty if there is none.
  std::string fingerprint() const;
  // Moves the files to a folder whose name ends in `suffix`, and returns its path.
  Result<std::string> set_aside(const Manifest& manifest, std::string_view suffix) const;

 private:
  std::string manifest_name() const { return stem_ + ".manifest"; }
  std::string marker_name() const { return stem_ + ".unfinished"; }
  bool is_part(std::string_view name) const;

  FileSystem* files_;
  std::string folder_;
  std::string stem_;
  std::string single_file_path_;
};

}  // namespace winnow
