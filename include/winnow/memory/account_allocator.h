#pragma once

#include "winnow/memory/account.h"

namespace winnow {

// Lets standard containers inside a value count toward it.
template <typename T>
class AccountAllocator {
 public:
  using value_type = T;

  explicit AccountAllocator(Account& account) : account_(&account) {}
  template <typename Other>
  AccountAllocator(const AccountAllocator<Other>& other) : account_(other.account()) {}

  T* allocate(std::size_t count) { return reinterpret_cast<T*>(account_->allocate_fixed(count * sizeof(T))); }
  void deallocate(T* items, std::size_t count) { account_->release_fixed(items, count * sizeof(T)); }

  Account* account() const { return account_; }
  bool operator==(const AccountAllocator&) const = default;

 private:
  Account* account_;
};

}  // namespace winnow
