#pragma once

#include "winnow/scripting/scripting.h"

namespace winnow {

// Loads a snapshot's libraries apart from the server's own, to see whether they can be.
class LibraryTrial final : public CommandSink {
 public:
  explicit LibraryTrial(Engine& engine) : engine_(engine) {}

  bool expect(std::span<const CommandWords> /*commands*/) override { return true; }

  // The last word is a library.
  Status apply(CommandWords words) override {
    Keyspace& keyspace = engine_.cache.keyspace;
    if (store_ == nullptr)
      store_ = std::make_unique<FunctionStore>(Scripting::of(engine_), engine_.settings.scripts, keyspace.context());
    const std::string source(words.back());
    keyspace.is_replaying = true;
    Status loaded = store_->load({&source, 1}, FunctionStore::Policy::Replace);
    keyspace.is_replaying = false;
    return loaded;
  }

 private:
  Engine& engine_;
  std::unique_ptr<FunctionStore> store_;
};

}  // namespace winnow
