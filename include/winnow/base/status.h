#pragma once

#include <fmt/core.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace winnow {

// A fixed error message. One meant for a client starts with its code, such as "ERR".
struct ErrorText {
  std::string_view text;
};

// What a step that cannot fail returns, so that it can end a function that could.
struct Done {};

// Success, or the message of a failure. Success is one null pointer.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Done /*done*/) {}
  Status(ErrorText error);

  explicit operator bool() const { return message_ == nullptr; }
  const std::string& message() const { return *message_; }

 private:
  std::unique_ptr<std::string> message_;
};

template <typename... Args>
[[gnu::cold, gnu::noinline]] Status fail(fmt::format_string<Args...> format, Args&&... args) {
  return ErrorText{fmt::format(format, std::forward<Args>(args)...)};
}

// A value, or the failure that prevented it.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status failure) : failure_(std::move(failure)) {}
  Result(ErrorText error) : failure_(error) {}

  explicit operator bool() const { return value_.has_value(); }
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

  const std::string& message() const { return failure_.message(); }
  // Hands the failure on to the caller; use it once.
  Status error() { return std::move(failure_); }

 private:
  std::optional<T> value_;
  Status failure_;
};

}  // namespace winnow
