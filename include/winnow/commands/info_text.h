#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "winnow/engine/engine.h"

namespace winnow {

class InfoText {
 public:
  InfoText() { text_.reserve(8 * kKiB); }

  void heading(std::string_view title) { text_ += fmt::format("{}# {}\r\n", text_.empty() ? "" : "\r\n", title); }

  template <typename T>
  void field(std::string_view name, const T& value) {
    text_.append(name).push_back(':');
    if constexpr (std::integral<T>) {
      const fmt::format_int digits(value);
      text_.append(digits.data(), digits.size());
    } else {
      const auto start = std::ssize(text_);
      if constexpr (std::convertible_to<T, std::string_view>) text_ += std::string_view(value);
      else text_ += fmt::to_string(value);
      std::replace_if(text_.begin() + start, text_.end(), [](char c) { return c == '\r' || c == '\n'; }, ' ');
    }
    text_.push_back('\r');
    text_.push_back('\n');
  }
  void flag(std::string_view name, bool value) { field(name, value ? 1 : 0); }
  void decimal(std::string_view name, double value) { field(name, fmt::format("{:.2f}", value)); }
  void percent(std::string_view name, double share) { field(name, fmt::format("{:.2f}%", 100 * share)); }
  // -1 for none.
  void seconds(std::string_view name, std::optional<Nanos> duration) {
    field(name, duration ? *duration / kSecond : -1);
  }
  void bytes(std::string_view name, std::uint64_t value) {
    field(name, value);
    text_ += name;
    field("_human", format_bytes(value));
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// The sections that have files of their own.
void info_persistence(Engine& engine, InfoText& info);
void info_replication(Engine& engine, InfoText& info);

}  // namespace winnow
