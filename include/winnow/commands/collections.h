// What the commands of several types of collection share.
#pragma once

#include <unordered_set>

#include "winnow/commands/blocking.h"
#include "winnow/commands/effects.h"
#include "winnow/commands/ranges.h"
#include "winnow/engine/engine.h"
#include "winnow/values/look_ahead.h"

namespace winnow {

inline std::size_t take_count(Args& args) {
  return static_cast<std::size_t>(args.integer_at_least(0, errors::kNotPositive));
}

template <typename T>
Status reply_size(Call& call) {
  Result<typename T::View> view = call.view<T>(call.arg(1));
  return view ? call.reply().integer(view->size()) : view.error();
}

// Calls visit(index) for every `step`th of `names`, which are fields or members of the command's first key, with
// the lookups of the next few under way.
template <typename Visit>
void for_each_element(const Call& call, Words names, std::size_t step, Visit visit) {
  constexpr std::size_t kBatch = 16;
  for (std::size_t index = 0; index < names.size(); index += step) {
    if (names.size() > step && index % (kBatch * step) == 0) {
      const Entry* entry = call.database().find(call.key(call.arg(1)));
      std::array<Probe, kBatch> probes;
      std::size_t count = 0;
      for (std::size_t at = index;
           entry != nullptr && is_collection(entry->encoding()) && at < names.size() && count < kBatch; at += step) {
        probes[count++] = {entry->value(), names[at]};
      }
      prefetch_elements(std::span(probes).first(count));
    }
    visit(index);
  }
}

// HDEL, SREM and ZREM.
template <typename T>
Status erase_elements(Call& call, const Event& event) {
  Result<WriteKey> key = call.write<T>(call.arg(1));
  if (!key) return key.error();
  T collection = key->template edit<T>(event);
  std::size_t erased = 0;
  for_each_element(call, call.words().subspan(2), 1,
                   [&](std::size_t at) { erased += collection.erase(call.arg(2 + at)) ? 1U : 0U; });
  return call.reply().integer(erased);
}

// Puts a result under a key, or deletes the key if it is empty, and replies with its size.
inline Status store_result(Call& call, std::string_view name, DetachedValue& result, std::size_t size,
                           const Event& event) {
  call.write(call.key(name)).assign(result, event);
  return call.reply().integer(size);
}

// The arguments of LMPOP and ZMPOP, from the number of keys on.
struct MultiPop {
  Words keys;
  Direction direction = Direction::Forwards;
  std::size_t count = 1;

  static Result<MultiPop> parse(Args args, std::string_view front, std::string_view back);
};

// Calls pop(WriteKey&, name) on the first of the keys that exists. If none does, blocks if there is a deadline.
template <typename T, typename Pop>
Status pop_from_first(Call& call, Words keys, std::optional<Nanos> deadline, Pop pop) {
  for (const std::string_view name : keys) {
    // While a client waits, one of its keys may have become something else.
    Result<WriteKey> key = call.write<T>(name);
    if (!key && call.place() != Call::Place::Again) return key.error();
    if (key && key->exists()) return pop(*key, name);
  }
  return deadline ? block(call, wait_for_keys(call, keys, T::kType, *deadline)) : call.reply().null_array();
}

// The count of HRANDFIELD, SRANDMEMBER and ZRANDMEMBER, with the option that may follow.
struct Sample {
  std::size_t count = 0;
  bool may_repeat = false;
  bool with_values = false;

  static Result<Sample> parse(Args args, std::string_view option);

  std::size_t size_from(std::size_t population) const {
    return may_repeat && population > 0 ? count : std::min(count, population);
  }

  // Calls visit(element) size_from(population) times, or fails once the reply is unreasonably long. draw() returns a
  // random element and for_each(visitor) goes through all; name_of(element) tells them apart.
  template <typename Draw, typename ForEach, typename NameOf, typename Visit>
  Status take(const Call& call, std::size_t population, Draw draw, ForEach for_each, NameOf name_of,
              Visit visit) const {
    std::size_t wanted = size_from(population);
    if (!may_repeat && wanted > population / 8) {
      for_each([&](const auto& element) {
        if (call.engine().cache.random.below(population--) >= wanted) return;
        --wanted;
        visit(element);
      });
      return {};
    }
    std::unordered_set<std::string> seen;
    const std::size_t reply_limit = call.client().output.size() + longest_reply(call);
    while (wanted > 0) {
      if (call.client().output.size() + wanted > reply_limit) return ErrorText{"ERR value is out of range"};
      const auto element = draw();
      if (!may_repeat && count > 1 && !seen.emplace(name_of(element)).second) continue;
      --wanted;
      visit(element);
    }
    return {};
  }

 private:
  // Only repeats can make a reply longer than the data.
  std::size_t longest_reply(const Call& call) const {
    return may_repeat ? call.engine().settings.protocol.max_bulk_length : std::numeric_limits<std::int64_t>::max();
  }
};

}  // namespace winnow
