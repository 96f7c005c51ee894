#include <ranges>

#include "winnow/commands/families.h"
#include "winnow/engine/engine.h"
#include "winnow/values/common_subsequence.h"

namespace winnow {
namespace {

struct LcsOptions {
  bool wants_length = false;
  bool wants_places = false;
  bool with_run_lengths = false;
  std::int64_t shortest_run = 0;
};

Result<LcsOptions> parse_lcs_options(Args args) {
  LcsOptions options;
  while (!args.done()) {
    if (args.accept("LEN")) options.wants_length = true;
    else if (args.accept("IDX")) options.wants_places = true;
    else if (args.accept("WITHMATCHLEN")) options.with_run_lengths = true;
    else if (args.accept("MINMATCHLEN", 1)) options.shortest_run = args.integer();
    else args.fail(errors::kSyntax);
  }
  args.require(!options.wants_length || !options.wants_places,
               {"ERR If you want both the length and indexes, please just use IDX."});
  return args.finish(options);
}

void reply_runs(Reply reply, std::vector<CommonRun> runs, const LcsOptions& options) {
  std::erase_if(runs, [&](const CommonRun& run) { return std::cmp_less(run.length, options.shortest_run); });
  reply.array(runs.size());
  for (const CommonRun& run : runs) {
    reply.array(options.with_run_lengths ? 3 : 2);
    for (const std::size_t start : {run.in_first, run.in_second}) {
      reply.array(2);
      reply.integer(start);
      reply.integer(start + run.length - 1);
    }
    if (options.with_run_lengths) reply.integer(run.length);
  }
}

Status lcs(Call& call) {
  const Result<std::optional<std::string_view>> found_first = call.read<String>(call.arg(1));
  const Result<std::optional<std::string_view>> found_second = call.read<String>(call.arg(2));
  if (!found_first || !found_second) return ErrorText{"ERR The specified keys must contain string values"};
  Result<LcsOptions> options = parse_lcs_options(call.args_from(3));
  if (!options) return options.error();

  // Redis's limit. Here it bounds the time rather than the memory.
  const std::string_view first = found_first->value_or("");
  const std::string_view second = found_second->value_or("");
  if (Uint128{first.size() + 1} * (second.size() + 1) * 4 > call.engine().settings.protocol.max_bulk_length) {
    return ErrorText{"ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len"};
  }

  const std::vector<CommonRun> runs = longest_common_subsequence(first, second);
  std::string common;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) common += first.substr(run->in_first, run->length);

  Reply reply = call.reply();
  if (options->wants_length) return reply.integer(common.size());
  if (!options->wants_places) return reply.bulk(common);
  reply.map(2);
  reply_runs(reply.field("matches"), runs, *options);
  return reply.field("len").integer(common.size());
}

constexpr Command kLcs{
    .name = "lcs",
    .arity = at_least(3),
    .flags = Flag::ReadOnly,
    .acl = Acl::String,
    .keys = keys_between(1, 2, Access::Read),
    .run = lcs,
    .syntax = "key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]",
    .summary = "Finds the longest common subsequence of two keys' strings.",
};

}  // namespace

Family lcs_commands() { return {"string", {kLcs}}; }

}  // namespace winnow
