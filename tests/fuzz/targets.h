#pragma once

#include <span>

#include "support/disk_test.h"

namespace winnow::test {

// A target is a test of one property, which gets its input from the fuzzer.
class FuzzTarget : public DiskTest {
 public:
  virtual void check(std::string_view input) = 0;
  // Inputs that reach far, for the fuzzer to start from.
  virtual std::vector<std::string> seeds() = 0;

 protected:
  // So that a script which would never end is shut down.
  void limit_scripts();
  // Lines of inline commands, on all kinds of data.
  static std::vector<std::string> sample_scripts();
  void run_lines(std::string_view lines);

 private:
  void TestBody() override {}
};

struct NamedTarget {
  std::string_view name;
  std::unique_ptr<FuzzTarget> (*make)();
};

template <typename Target>
NamedTarget named(std::string_view name) {
  return {name, []() -> std::unique_ptr<FuzzTarget> { return std::make_unique<Target>(); }};
}

std::vector<NamedTarget> text_targets();
std::vector<NamedTarget> data_targets();

}  // namespace winnow::test
