#pragma once

namespace winnow {

// A base for objects that others point to, and that therefore are never copied or moved.
class Pinned {
 public:
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;

 protected:
  Pinned() = default;
  ~Pinned() = default;
};

}  // namespace winnow
