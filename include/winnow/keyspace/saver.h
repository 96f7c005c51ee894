#pragma once

#include "winnow/keyspace/database.h"

namespace winnow {

// A running snapshot, which is shown each entry of its moment before that can change.
//
// It copies most values there and then. A big one it only borrows, to write it out in steps. A borrowed value may pass
// to another key, but until it is written it must be neither edited nor freed.
class Saver : Pinned {
 public:
  virtual ~Saver() = default;

  // Does nothing unless the entry is unsaved.
  virtual void save(const Database& database, Entry& entry) = 0;
  // Its entries reach save() as they are freed.
  virtual void database_flushed(const Database& database) = 0;

  // Works a step towards being done with the entry's value. Returns true if it is, or could be at little cost.
  virtual bool hurry(const Database& database, Entry& entry) = 0;
  // Is done with the value on return, however long that takes.
  virtual void finish(Value value) = 0;

  // Takes over a value that is to be freed, if it has borrowed it. It passes it back when done.
  virtual bool keep(Value value) = 0;
  virtual bool keeps_any() const = 0;
  virtual void write_some_borrowed() = 0;
};

}  // namespace winnow
