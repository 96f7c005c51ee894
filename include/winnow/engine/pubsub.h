#pragma once

#include <map>

#include "winnow/engine/name_map.h"
#include "winnow/engine/pushes.h"

namespace winnow {

// Who listens to which channels.
class PubSub : Pinned {
 public:
  using Audiences = NameMap<std::vector<Client*>>;

  PubSub(Pushes& pushes, const Hasher& hasher)
      : pushes_(pushes), audiences_{Audiences(hasher), Audiences(hasher), Audiences(hasher)} {}

  void subscribe(Client& client, Topic topic, std::string_view name);
  void unsubscribe(Client& client, Topic topic, std::string_view name);
  void forget(Client& client);

  // A message to a Topic::Channel reaches the patterns too. Returns how many times it was sent.
  std::size_t publish(Topic topic, std::string_view channel, std::string_view message);

  Audiences& audiences(Topic topic) { return audiences_[static_cast<std::size_t>(topic)]; }
  std::size_t subscriber_count() const { return subscribers_; }

 private:
  std::size_t send_to(const std::vector<Client*>& audience, std::initializer_list<std::string_view> words);

  Pushes& pushes_;
  std::array<Audiences, 3> audiences_;
  // Each pattern's audience, under the pattern's literal start.
  std::map<std::string, std::map<std::string_view, const std::vector<Client*>*>, std::less<>> patterns_by_start_;
  std::size_t subscribers_ = 0;
};

}  // namespace winnow
