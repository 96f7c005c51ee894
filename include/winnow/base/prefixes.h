#pragma once

#include <algorithm>
#include <string_view>

namespace winnow {

// Calls visit(entry) for each entry of an ordered map whose name `text` starts with, the longest first. Each search
// shortens the text, so the cost follows the matches and not the size of the map.
template <typename Map, typename Visit>
void for_each_prefix_of(std::string_view text, Map& map, Visit visit) {
  for (auto next = map.upper_bound(text); next != map.begin(); next = map.upper_bound(text)) {
    const std::string_view name = (--next)->first;
    auto shared = static_cast<std::size_t>(std::ranges::mismatch(name, text).in1 - name.begin());
    if (shared == name.size()) {
      visit(*next);
      if (next == map.begin()) return;
      --shared;
    }
    text = text.substr(0, shared);
  }
}

}  // namespace winnow
