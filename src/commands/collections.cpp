#include "winnow/commands/collections.h"

namespace winnow {

Result<MultiPop> MultiPop::parse(Args args, std::string_view front, std::string_view back) {
  MultiPop pop;
  pop.keys = args.take(static_cast<std::size_t>(args.integer_at_least(1, {"ERR numkeys should be greater than 0"})));
  pop.direction = args.either(front, back) ? Direction::Forwards : Direction::Backwards;
  if (args.accept("COUNT", 1))
    pop.count = static_cast<std::size_t>(args.integer_at_least(1, {"ERR count should be greater than 0"}));
  return args.finish(pop);
}

Result<Sample> Sample::parse(Args args, std::string_view option) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  const std::int64_t count = args.integer_between(-kMost, kMost);
  const Sample sample{static_cast<std::size_t>(std::abs(count)), count < 0, !option.empty() && args.accept(option)};
  args.require(args.done(), errors::kSyntax);
  args.require(!sample.with_values || std::abs(count) <= kMost / 2, {"ERR value is out of range"});
  return args.finish(sample);
}

}  // namespace winnow
