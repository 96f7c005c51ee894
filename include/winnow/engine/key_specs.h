#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace winnow {

using Words = std::span<const std::string_view>;

// What a command does with a key.
enum class Access : std::uint8_t {
  Inspect,  // Learns about the value without seeing it.
  Read,
  Insert,  // Adds to the value.
  Update,  // Changes the value without seeing it.
  Modify,  // Sees the value and changes it.
  Trim,    // Removes part of the value without seeing it.
  Take,    // Sees the value and removes some or all of it.
  Create,  // Writes the key only if it is missing.
  Overwrite,
  Remove,

};

// The flags that Redis's key specifications use for it.
std::vector<std::string_view> flag_names(Access access);

// Where some of a command's keys are among its words.
struct KeySpec {
  Access access = Access::Inspect;
  int first = 0;
  int last = 0;  // Counted from `first`, or from the end if negative.
  int step = 1;
  bool counted = false;  // The word at `first` says how many keys follow it.

  // If set, `first` counts from the word after this one, which may be missing. The search starts at `search_from`.
  std::string_view keyword;
  int search_from = 0;
  bool takes_half = false;  // Of the words from `first` to `last`, only the first half are keys.

  bool replaces_others = false;  // If the keyword is there, no earlier specification names a key.
  // Replaces `access` where a call's options ask for less.
  Access (*narrowed)(Words words) = nullptr;

  constexpr int first_key() const { return counted ? first + 1 : first; }
};

class KeySpecs {
 public:
  constexpr KeySpecs() = default;
  constexpr KeySpecs(KeySpec only) : specs_{only}, count_(1) {}
  constexpr KeySpecs(KeySpec first, KeySpec second) : specs_{first, second}, count_(2) {}
  constexpr KeySpecs(KeySpec first, KeySpec second, KeySpec third) : specs_{first, second, third}, count_(3) {}

  constexpr std::span<const KeySpec> all() const { return {specs_.data(), count_}; }

 private:
  std::array<KeySpec, 3> specs_{};
  std::size_t count_ = 0;
};

constexpr KeySpec key_at(int index, Access access) { return {access, index}; }
constexpr KeySpec keys_between(int first, int last, Access access) { return {access, first, last - first}; }
constexpr KeySpec keys_from(int first, Access access, int step = 1) { return {access, first, -1, step}; }
constexpr KeySpec keys_counted_at(int index, Access access, int step = 1) { return {access, index, 0, step, true}; }

constexpr KeySpec key_after(std::string_view keyword, int search_from, Access access) {
  return {.access = access, .keyword = keyword, .search_from = search_from};
}
constexpr KeySpec first_half_after(std::string_view keyword, int search_from, Access access) {
  return {.access = access, .last = -1, .keyword = keyword, .search_from = search_from, .takes_half = true};
}

struct KeyUse {
  std::size_t index;
  Access access;
};

// Fails if the words do not fit the specifications.
std::optional<std::vector<KeyUse>> find_keys(const KeySpecs& specs, Words words);

}  // namespace winnow
