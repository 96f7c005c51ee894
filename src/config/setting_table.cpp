#include "winnow/config/setting_table.h"

#include <algorithm>
#include <iterator>

#include "winnow/base/text.h"

namespace winnow {

Setting Setting::named(std::string_view names, Effect effect, Trait traits) {
  const std::vector<std::string_view> spellings = split(names, ' ');
  return {.name = spellings[0], .alias = spellings.size() > 1 ? spellings[1] : "", .effect = effect, .traits = traits};
}

const std::vector<Setting>& all_settings() {
  static const std::vector<Setting> settings = [] {
    std::vector<Setting> all = real_settings();
    std::ranges::move(compatibility_settings(), std::back_inserter(all));
    return all;
  }();
  return settings;
}

const Setting* find_setting(std::string_view name) {
  if (name.empty()) return nullptr;
  for (const Setting& setting : all_settings()) {
    if (equals_ignoring_case(name, setting.name) || equals_ignoring_case(name, setting.alias)) return &setting;
  }
  return nullptr;
}

}  // namespace winnow
