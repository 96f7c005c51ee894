#include "winnow/engine/pubsub.h"

#include "winnow/base/glob.h"
#include "winnow/base/prefixes.h"

namespace winnow {

void PubSub::subscribe(Client& client, Topic topic, std::string_view name) {
  if (client.subscriptions == nullptr) {
    client.subscriptions = std::make_unique<Subscriptions>();
    ++subscribers_;
  }
  if (!client.subscriptions->of(topic).emplace(name).second) return;
  auto& [kept_name, audience] = *audiences(topic).try_emplace(std::string(name)).first;
  audience.push_back(&client);
  if (topic == Topic::Pattern) patterns_by_start_[std::string(literal_start_of(name))][kept_name] = &audience;
}

void PubSub::unsubscribe(Client& client, Topic topic, std::string_view name) {
  if (client.subscriptions == nullptr || client.subscriptions->of(topic).erase(std::string(name)) == 0) return;
  std::vector<Client*>& audience = *audiences(topic).get(name);
  std::erase(audience, &client);
  if (audience.empty() && topic == Topic::Pattern) {
    const auto alike = patterns_by_start_.find(literal_start_of(name));
    alike->second.erase(name);
    if (alike->second.empty()) patterns_by_start_.erase(alike);
  }
  if (audience.empty()) audiences(topic).remove(name);

  if (std::ranges::all_of(client.subscriptions->names, &Subscriptions::Names::empty)) {
    client.subscriptions.reset();
    --subscribers_;
  }
}

void PubSub::forget(Client& client) {
  for (const Topic topic : {Topic::Channel, Topic::Pattern, Topic::Shard}) {
    while (client.subscription_count(topic) > 0)
      unsubscribe(client, topic, std::string(*client.subscriptions->of(topic).begin()));
  }
}

std::size_t PubSub::publish(Topic topic, std::string_view channel, std::string_view message) {
  std::size_t sent = 0;
  if (const std::vector<Client*>* audience = audiences(topic).get(channel)) {
    sent += send_to(*audience, {topic == Topic::Shard ? "smessage" : "message", channel, message});
  }
  if (topic == Topic::Shard) return sent;
  for_each_prefix_of(channel, patterns_by_start_, [&](const auto& alike) {
    const std::size_t known = alike.first.size();
    for (const auto& [pattern, audience] : alike.second) {
      if (glob_matches(pattern.substr(known), channel.substr(known)))
        sent += send_to(*audience, {"pmessage", pattern, channel, message});
    }
  });
  return sent;
}

std::size_t PubSub::send_to(const std::vector<Client*>& audience, std::initializer_list<std::string_view> words) {
  for (Client* client : audience) {
    pushes_.send(*client, [&](Reply reply) {
      reply.push(words.size());
      for (const std::string_view word : words) reply.bulk(word);
    });
  }
  return audience.size();
}

}  // namespace winnow
