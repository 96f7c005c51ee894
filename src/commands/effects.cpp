#include "winnow/commands/effects.h"

#include <map>

#include "winnow/values/hash.h"
#include "winnow/values/string.h"

namespace winnow {
namespace {

void restate_on_fields(const Call& call, std::vector<std::string_view> words,
                       const std::vector<std::string_view>& fields) {
  const IntegerText count(std::ssize(fields));
  words.insert(words.end(), {"FIELDS", count.view()});
  words.insert(words.end(), fields.begin(), fields.end());
  restate(call, words);
}

}  // namespace

void restate_for_each(const Call& call, std::initializer_list<std::string_view> start,
                      std::span<const std::string> items, std::initializer_list<std::string_view> end) {
  constexpr std::size_t kMostItems = 1024;
  restate(call, Words());
  while (!items.empty()) {
    const std::span batch = items.first(std::min(kMostItems, items.size()));
    items = items.subspan(batch.size());
    std::vector<std::string_view> words(start);
    words.insert(words.end(), batch.begin(), batch.end());
    words.insert(words.end(), end);
    restate(call, words);
  }
}

void restate_string(const Call& call, const WriteKey& key) {
  if (!is_journaled(call)) return;
  if (!key.exists()) restate(call, {"DEL", key.name()});
  else if (key.deadline() == kNoDeadline) restate(call, {"SET", key.name(), *key.view<String>()});
  else
    restate(call, {"SET", key.name(), *key.view<String>(), "PXAT",
                   IntegerText(std::max<Millis>(call.time().to_unix(key.deadline()), 1)).view()});
}

void restate_deadline(const Call& call, const WriteKey& key) {
  if (!is_journaled(call)) return;
  if (!key.exists()) restate(call, {"DEL", key.name()});
  else if (key.deadline() == kNoDeadline) restate(call, {"PERSIST", key.name()});
  else restate(call, {"PEXPIREAT", key.name(), IntegerText(call.time().to_unix(key.deadline())).view()});
}

void restate_fields(const Call& call, const WriteKey& key, Words names, std::size_t step, FieldChange change) {
  if (!is_journaled(call)) return;
  const HashView hash = key.view<Hash>().value_or(HashView());
  std::vector<std::string_view> assignment = {"HSET", key.name()};
  std::vector<std::string_view> deletion = {"HDEL", key.name()};
  std::map<Millis, std::vector<std::string_view>> by_deadline;
  for (std::size_t at = 0; at < names.size(); at += step) {
    if (const std::optional<std::string_view> value = hash.find(names[at])) {
      assignment.insert(assignment.end(), {names[at], *value});
      by_deadline[hash.deadline_of(names[at])].push_back(names[at]);
    } else {
      deletion.push_back(names[at]);
    }
  }

  if (change == FieldChange::OfValuesToo && assignment.size() > 2) restate(call, assignment);
  for (const auto& [deadline, fields] : by_deadline) {
    const IntegerText unix_time(std::clamp<Millis>(call.time().to_unix(deadline), 0, kLatestFieldUnixTime));
    if (deadline != kNoDeadline) restate_on_fields(call, {"HPEXPIREAT", key.name(), unix_time.view()}, fields);
    else if (change == FieldChange::OfDeadlines) restate_on_fields(call, {"HPERSIST", key.name()}, fields);
  }
  // Last, so that the key and its own TTL do not go on the way.
  if (deletion.size() > 2) restate(call, deletion);
}

}  // namespace winnow
