#pragma once

#include "winnow/containers/table.h"
#include "winnow/values/collection.h"
#include "winnow/values/packed.h"

namespace winnow {

// What big hashes and sets have in common.
class BigRecordMap : public Collection {
 public:
  bool discard_some() override { return table.discard_some(); }

  Table table;

 protected:
  explicit BigRecordMap(const ValueContext& context)
      : Collection(context), table(account, context.hasher, context.salts.next()) {}
};

// Reads records by name, whether they are packed or in a table. Packed ones keep their order of arrival.
class RecordMap {
 public:
  explicit RecordMap(Value value = {}) {
    if (is_collection(value.encoding)) table_ = &Collection::in<BigRecordMap>(value).table;
    else packed_ = Packed(value);
  }

  std::size_t size() const { return table_ != nullptr ? table_->size() : packed_.size(); }

  // The record's second part.
  std::optional<std::string_view> find(std::string_view name) const {
    if (table_ != nullptr) {
      const Table::Place place = table_->find(name);
      return place.found ? std::optional(place.record().second) : std::nullopt;
    }
    const Run::Iterator at = packed_.run().find(name);
    return at != packed_.run().end() ? std::optional((*at).second) : std::nullopt;
  }

  // Must not be empty.
  Record random(Random& random) const {
    return table_ != nullptr ? table_->random_place(random).record() : *packed_.at(random.below(packed_.size()));
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    if (table_ != nullptr) table_->for_each(visit);
    for (const Record record : packed_.run()) visit(record);
  }

  template <typename Visit>
  void visit_while(Visit visit) const {
    if (table_ != nullptr) table_->visit_while(visit);
    for (const Record record : packed_.run()) {
      if (!visit(record)) return;
    }
  }

  // A packed one comes whole.
  template <typename Visit>
  std::uint64_t scan(std::uint64_t cursor, std::size_t wanted, Visit visit) const {
    if (table_ != nullptr) return table_->scan(cursor, wanted, visit);
    for_each(visit);
    return 0;
  }

 private:
  Packed packed_;
  const Table* table_ = nullptr;
};

}  // namespace winnow
