#pragma once

#include "winnow/memory/account.h"
#include "winnow/values/value.h"

namespace winnow {

// A value too big for its entry's payload, which holds its address instead.
class Collection : Pinned {
 public:
  template <typename T = Collection>
  static T& in(Value value) {
    return static_cast<T&>(*load<Collection*>(value.payload.data()));
  }

  // It belongs to nothing until placed.
  template <typename T>
  static T& make(const ValueContext& context) {
    T* made = std::construct_at(reinterpret_cast<T*>(context.heap.allocate_fixed(sizeof(T))), context);
    made->own_size_ = sizeof(T);
    return *made;
  }
  void place_in(ValueCell& cell, Encoding encoding) { store(cell.reshape(encoding, sizeof(Collection*)), this); }

  std::size_t bytes() const { return Heap::fixed_block_size(own_size_) + account.bytes(); }

  // Frees a few hundred elements, after which nothing else may be used but bytes() and destroy().
  // Returns false when none is left.
  virtual bool discard_some() = 0;
  void destroy() {
    Heap& heap = account.heap();
    const std::size_t size = own_size_;
    this->~Collection();
    heap.release_fixed(reinterpret_cast<char*>(this), size);
  }

  virtual void copy_to(ValueCell& cell) const = 0;
  virtual std::string_view encoding_name() const = 0;

  Account account;
  // A collection may outgrow its payload before it passes the limits in the settings.
  bool is_within_limits = true;

 protected:
  explicit Collection(const ValueContext& context) : account(context.heap) {}
  virtual ~Collection() = default;

 private:
  std::uint32_t own_size_ = 0;
};

}  // namespace winnow
