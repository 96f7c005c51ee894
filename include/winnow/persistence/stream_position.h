#pragma once

#include <optional>
#include <string>

#include "winnow/persistence/rdb_loader.h"
#include "winnow/persistence/rdb_writer.h"

namespace winnow {

// The place in a history of replication at which some data stands. Kept with the data, it spares a full sync.
struct StreamPosition {
  static constexpr std::size_t kIdSize = 40;

  std::string id;
  std::uint64_t offset = 0;
  int database = 0;  // The one that the stream has selected.

  // In the auxiliary fields that Redis uses.
  void write_to(RdbWriter& out) const;
  static std::optional<StreamPosition> in(const RdbHeader& header);

  // As a comment at the end of an append-only file.
  std::string as_comment() const;
  static std::optional<StreamPosition> in(std::string_view comment);
};

}  // namespace winnow
