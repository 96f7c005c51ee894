#pragma once

#include <functional>

#include "winnow/base/files.h"
#include "winnow/base/steps.h"
#include "winnow/persistence/rdb_loader.h"

namespace winnow {

// Reads files into the keyspace, in steps. Meanwhile nothing expires or is evicted.
class Loader final : public Job {
 public:
  struct Source {
    std::string path;
    std::shared_ptr<MappedFile> file;
  };

  struct Plan {
    std::vector<Source> sources;
    // Then each may be RDB, commands, or one after the other.
    bool is_aof = false;
    bool accepts_cut = false;
    RdbLoader::Keeping keeping = RdbLoader::Keeping::All;
    // A failure's message names the file, the offset and the cause.
    std::function<void(Status)> sequel;
  };

  Loader(Cache& cache, CommandSink& sink, FileSystem& files) : cache_(cache), sink_(sink), files_(files) {}

  void begin(Plan plan);

  std::string_view name() const override { return "loading"; }
  bool pending() const override { return steps_.has_value(); }
  void step() override;

  // These describe the running load, or the last.
  Nanos began() const { return began_; }
  std::uint64_t total_bytes() const { return total_bytes_; }
  std::uint64_t loaded_bytes() const { return earlier_bytes_ + offset_; }
  std::uint64_t loaded_keys() const { return loaded_keys_; }
  std::uint64_t dropped_keys() const { return dropped_keys_; }
  const RdbHeader& header() const { return header_; }
  // The comment with which the commands end, if they do.
  const std::string& last_comment() const { return last_comment_; }

 private:
  Steps load_all();
  Steps load_rdb(const Source& source);
  Steps replay(const Source& source);
  Status trim(const Source& source, std::string_view unfinished);
  void note_progress(const Source& source, std::size_t offset);
  void fail_at(const Source& source, std::string_view cause);

  Cache& cache_;
  CommandSink& sink_;
  FileSystem& files_;
  Plan plan_;
  std::optional<Steps> steps_;
  Status status_;
  RdbHeader header_;
  std::string last_comment_;

  Nanos began_ = 0;
  Nanos next_report_ = 0;
  std::uint64_t total_bytes_ = 0;
  std::uint64_t earlier_bytes_ = 0;
  std::size_t offset_ = 0;

  std::uint64_t loaded_keys_ = 0;
  std::uint64_t dropped_keys_ = 0;
};

}  // namespace winnow
