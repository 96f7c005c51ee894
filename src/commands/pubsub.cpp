#include "winnow/base/glob.h"
#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

constexpr Flag kSubscribes = Flag::PubSub | Flag::NoScript | kAnyTime | Flag::WhileSubscribed;

// Confirmations are pushes, so they come even while replies are off.
void confirm(const Call& call, Topic topic, std::optional<std::string_view> name) {
  Client& client = call.client();
  const auto write = [&](Reply reply) {
    reply.push(3);
    reply.field(call.command().name).bulk_or_null(name);
    reply.integer(topic == Topic::Shard
                      ? client.subscription_count(topic)
                      : client.subscription_count(Topic::Channel) + client.subscription_count(Topic::Pattern));
  };
  if (client.replies == Client::Replies::On) write(call.reply());
  else call.engine().pushes.send(client, write);
}

template <Topic Kind>
Status subscribe(Call& call) {
  for (const std::string_view name : call.args_from(1)) {
    call.engine().pubsub.subscribe(call.client(), Kind, name);
    confirm(call, Kind, name);
  }
  if (call.engine().settings.keyspace.notified.any()) call.engine().relay.start();
  return {};
}

template <Topic Kind>
Status unsubscribe(Call& call) {
  Client& client = call.client();
  std::vector<std::string> names(call.words().begin() + 1, call.words().end());
  if (names.empty() && client.subscriptions != nullptr)
    names.assign(client.subscriptions->of(Kind).begin(), client.subscriptions->of(Kind).end());
  if (names.empty()) confirm(call, Kind, std::nullopt);
  for (const std::string& name : names) {
    call.engine().pubsub.unsubscribe(client, Kind, name);
    confirm(call, Kind, name);
  }
  return {};
}

template <Topic Kind>
Status publish(Call& call) {
  if (has(call.client().journaled_for, Readers::Replicas)) {
    const std::array<std::string_view, 3> words = {call.command().name, call.arg(1), call.arg(2)};
    call.engine().persistence.journal.record(call.client().database, words, Readers::Replicas);
  }
  return call.reply().integer(call.engine().pubsub.publish(Kind, call.arg(1), call.arg(2)));
}

constexpr Command kSubscribe{
    .name = "subscribe",
    .arity = at_least(2),
    .flags = kSubscribes,
    .channels = Channels::All,
    .run = subscribe<Topic::Channel>,
    .syntax = "name...",
    .summary = "Listens to channels.",
};

constexpr Command kPSubscribe{
    .name = "psubscribe",
    .arity = at_least(2),
    .flags = kSubscribes,
    .channels = Channels::Patterns,
    .run = subscribe<Topic::Pattern>,
    .syntax = "pattern...",
    .summary = "Listens to the channels that match patterns.",
};

constexpr Command kUnsubscribe{
    .name = "unsubscribe",
    .arity = at_least(1),
    .flags = kSubscribes,
    .run = unsubscribe<Topic::Channel>,
    .syntax = "[name...]",
    .summary = "Stops listening to channels, or to all.",
};

constexpr Command kPublish{
    .name = "publish",
    .arity = exactly(3),
    .flags = Flag::PubSub | kAnyTime | Flag::Fast | Flag::MayReplicate,
    .channels = Channels::First,
    .run = publish<Topic::Channel>,
    .syntax = "channel message",
    .summary = "Sends a message to a channel's listeners, and counts them.",
};

template <Topic Kind>
Status list_channels(Call& call) {
  if (call.arg_count() > 3) return errors::bad_subcommand(call.words());
  std::vector<std::string_view> names;
  for (const auto& [name, audience] : call.engine().pubsub.audiences(Kind)) {
    if (call.arg_count() == 2 || glob_matches(call.arg(2), name)) names.emplace_back(name);
  }
  return call.reply().bulks(names);
}

template <Topic Kind>
Status count_listeners(Call& call) {
  Reply reply = call.reply();
  reply.array(2 * (call.arg_count() - 2));
  for (const std::string_view name : call.args_from(2)) {
    const std::vector<Client*>* audience = call.engine().pubsub.audiences(Kind).get(name);
    reply.field(name).integer(audience == nullptr ? 0 : audience->size());
  }
  return {};
}

Status count_patterns(Call& call) {
  return call.reply().integer(call.engine().pubsub.audiences(Topic::Pattern).size());
}

constexpr Command pubsub_report(std::string_view name, Status (*run)(Call&), std::string_view syntax,
                                std::string_view summary) {
  return {
      .name = name,
      .arity = syntax.empty() ? exactly(2) : at_least(2),
      .flags = Flag::PubSub | kAnyTime,
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

}  // namespace

Family pubsub_commands() {
  return {
      "pubsub",
      {
          kPublish,
          kSubscribe,
          kUnsubscribe,
          kPSubscribe,
          kUnsubscribe.sibling("punsubscribe", unsubscribe<Topic::Pattern>, "Stops listening to patterns, or to all."),
          kPublish.sibling("spublish", publish<Topic::Shard>,
                           "PUBLISH for shard channels, which patterns do not match."),
          kSubscribe.sibling("ssubscribe", subscribe<Topic::Shard>, "SUBSCRIBE for shard channels."),
          kUnsubscribe.sibling("sunsubscribe", unsubscribe<Topic::Shard>, "UNSUBSCRIBE for shard channels."),
          parent_command("pubsub", "Reports on channels."),
          pubsub_report("pubsub|channels", list_channels<Topic::Channel>, "[pattern]",
                        "Lists the channels that have listeners."),
          pubsub_report("pubsub|numsub", count_listeners<Topic::Channel>, "[channel...]",
                        "Counts each channel's listeners."),
          pubsub_report("pubsub|numpat", count_patterns, "", "Counts the patterns that have listeners."),
          pubsub_report("pubsub|shardchannels", list_channels<Topic::Shard>, "[pattern]",
                        "Lists the shard channels that have listeners."),
          pubsub_report("pubsub|shardnumsub", count_listeners<Topic::Shard>, "[channel...]",
                        "Counts each shard channel's listeners."),
          help_command("pubsub|help"),
      }};
}

}  // namespace winnow
