#include "winnow/persistence/aof_folder.h"

#include <algorithm>
#include <map>

#include "winnow/base/digests.h"
#include "winnow/base/lines.h"
#include "winnow/base/numbers.h"
#include "winnow/base/text.h"

namespace winnow {
namespace {

// A line is pairs of words. Newer servers add pairs, which are ignored.
Status add_manifest_line(std::string_view line, Manifest& manifest) {
  if (line.empty() || line.starts_with('#')) return {};
  const std::vector<std::string> words = split_words(line).value_or(std::vector<std::string>());
  std::map<std::string, std::string> facts;
  for (std::size_t at = 0; at + 1 < words.size(); at += 2) facts[lowercase(words[at])] = words[at + 1];

  const Manifest::Part part{facts["file"], parse_digits<std::uint32_t>(facts["seq"]).value_or(0)};
  const std::string& type = facts["type"];
  if (part.name.empty() || part.sequence == 0 || (type != "b" && type != "i" && type != "h"))
    return ErrorText{"a line is not of the form 'file NAME seq NUMBER type b|i|h'"};
  if (part.name.contains('/')) return ErrorText{"a file's name is a path"};
  if (type == "b") {
    if (std::exchange(manifest.base, part)) return ErrorText{"there are two bases"};
  } else if (type == "i") {
    if (!manifest.increments.empty() && part.sequence <= manifest.increments.back().sequence)
      return ErrorText{"the increments are out of order"};
    manifest.increments.push_back(part);
  }
  return {};
}

}  // namespace

std::vector<std::string> Manifest::names() const {
  std::vector<std::string> all;
  if (base) all.push_back(base->name);
  for (const Part& increment : increments) all.push_back(increment.name);
  return all;
}

AofFolder::AofFolder(const Settings& settings, FileSystem& files)
    : files_(&files),
      folder_(path_in(settings.process.directory, settings.aof.folder_name)),
      stem_(settings.aof.file_name),
      single_file_path_(path_in(settings.process.directory, stem_)) {}

Result<std::unique_ptr<PathClaim>> AofFolder::claim() const {
  if (const Status made = files_->make_folder(folder_); !made) return failure_at(folder_, made.message());
  Result<std::unique_ptr<PathClaim>> claim = files_->claim(path_of(manifest_name()));
  if (!claim) return failure_at(path_of(manifest_name()), claim.message());
  return claim;
}

bool AofFolder::is_part(std::string_view name) const {
  if (!name.starts_with(stem_ + ".")) return false;
  name.remove_prefix(stem_.size() + 1);
  const std::string_view kind = name.substr(std::min(name.find_first_not_of("0123456789"), name.size()));
  return kind != name && (kind == ".base.rdb" || kind == ".base.aof" || kind == ".incr.aof");
}

Result<Manifest> AofFolder::read_manifest() const {
  const std::string path = path_of(manifest_name());
  const Result<std::vector<std::string>> names = files_->names_in(folder_);
  if (!names) return failure_at(folder_, names.message());
  Manifest manifest;
  if (std::ranges::count(*names, manifest_name()) == 0) {
    const auto part = std::ranges::find_if(*names, [&](const std::string& name) { return is_part(name); });
    if (part == names->end() || std::ranges::count(*names, marker_name()) > 0) return manifest;
    return failure_at(path, fmt::format("it is missing, although {} is there", quote_word(*part)));
  }

  const Result<std::string> text = files_->read(path);
  if (!text) return failure_at(path, text.message());
  for (const std::string_view line : lines_of(*text)) {
    if (const Status added = add_manifest_line(without_margins(line), manifest); !added)
      return fail("{}, offset {}: {}", quote_word(path), line.data() - text->data(), added.message());
  }
  if (manifest.empty()) return fail("{}, offset 0: it lists no file", quote_word(path));
  return manifest;
}

Status AofFolder::write_manifest(const Manifest& manifest) const {
  std::string text;
  const auto add = [&](const Manifest::Part& part, char type) {
    text += fmt::format("file {} seq {} type {}\n", quote_word(part.name), part.sequence, type);
  };
  if (manifest.base) add(*manifest.base, 'b');
  for (const Manifest::Part& increment : manifest.increments) add(increment, 'i');

  const std::string path = path_of(manifest_name());
  const Status written = files_->replace(path, text);
  return written ? Status() : failure_at(path, written.message());
}

Status AofFolder::mark_unfinished() const {
  const Status written = files_->replace(path_of(marker_name()), "");
  return written ? Status() : failure_at(path_of(marker_name()), written.message());
}

Manifest::Part AofFolder::next_base(const Manifest& manifest) const {
  const std::int64_t sequence = manifest.base ? manifest.base->sequence + 1 : 1;
  return {fmt::format("{}.{}.base.rdb", stem_, sequence), sequence};
}

Manifest::Part AofFolder::next_increment(const Manifest& manifest) const {
  const std::int64_t sequence = manifest.increments.empty() ? 1 : manifest.increments.back().sequence + 1;
  return {fmt::format("{}.{}.incr.aof", stem_, sequence), sequence};
}

void AofFolder::sweep(const Manifest& manifest) const {
  const Result<std::vector<std::string>> names = files_->names_in(folder_);
  if (!names) return;
  const std::vector<std::string> live = manifest.names();
  for (const std::string& name : *names) {
    const auto is_draft_of = [&](const std::string& own) {
      return name.starts_with(own + ".") && name.size() == own.size() + std::size(".XXXXXX") - 1;
    };
    const bool is_ours = is_part(name) || name == stem_ || is_draft_of(manifest_name()) || is_draft_of(marker_name());
    if (is_ours && std::ranges::count(live, name) == 0) files_->remove(path_of(name));
  }
  files_->remove(path_of(marker_name()));
}

std::string AofFolder::fingerprint() const {
  const Result<Manifest> manifest = read_manifest();
  if (!manifest || manifest->empty()) return "";
  std::string facts;
  for (const std::string& name : manifest->names()) {
    const Result<std::optional<std::uint64_t>> size = files_->size_of(path_of(name));
    facts += fmt::format("{} {}\n", name, size ? size->value_or(0) : 0);
  }
  return sha1_of(facts);
}

Result<std::string> AofFolder::set_aside(const Manifest& manifest, std::string_view suffix) const {
  const std::string other = folder_ + std::string(suffix);
  if (const Status made = files_->make_folder(other); !made) return failure_at(other, made.message());
  std::vector<std::string> names = manifest.names();
  names.push_back(manifest_name());
  for (const std::string& name : names) {
    if (const Status moved = files_->rename(path_of(name), path_in(other, name)); !moved)
      return failure_at(path_of(name), moved.message());
  }
  sweep({});
  return other;
}

}  // namespace winnow
