#pragma once

#include "winnow/base/digests.h"
#include "winnow/engine/engine.h"
#include "winnow/replication/backlog.h"

namespace winnow {

// Which stream of changes this server's data is the outcome of, and how much of it. Two servers with the same id and
// offset have the same data. A promotion starts a new id, and the one before still holds up to that offset.
class History : Pinned {
 public:
  History(Engine& engine, Worker& worker)
      : backlog(engine.settings, engine.environment.files, worker),
        entropy_(engine.environment.entropy),
        id_(new_id()) {}

  // While it is not, the data changes and the offset does not, so the id is worth nothing.
  bool is_kept() const { return is_kept_; }
  const std::string& id() const { return id_; }
  std::uint64_t offset() const { return backlog.end(); }
  // Empty if there is none.
  const std::string& previous_id() const { return previous_id_; }
  std::uint64_t previous_end() const { return previous_end_; }

  bool can_continue(std::string_view id, std::uint64_t offset) const {
    return is_kept_ && backlog.holds(offset) && (id == id_ || (id == previous_id_ && offset <= previous_end_));
  }

  void keep() { is_kept_ = true; }
  void drop() {
    adopt(new_id(), offset());
    is_kept_ = false;
  }
  void adopt(std::string id, std::uint64_t offset) {
    id_ = std::move(id);
    previous_id_.clear();
    backlog.restart_at(offset);
    is_kept_ = true;
  }
  void go_on_as(std::string id) {
    previous_id_ = std::exchange(id_, std::move(id));
    previous_end_ = offset();
  }

  std::string new_id() const { return random_id(entropy_); }

  Backlog backlog;

 private:
  const std::function<std::uint64_t()>& entropy_;
  bool is_kept_ = false;
  std::string id_;
  std::string previous_id_;
  std::uint64_t previous_end_ = 0;
};

}  // namespace winnow
