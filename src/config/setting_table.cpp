#include "winnow/config/setting_table.h"

#include <algorithm>
#include <iterator>
#include <unordered_map>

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
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Setting*> index;
    for (const Setting& setting : all_settings()) index.insert({{setting.name, &setting}, {setting.alias, &setting}});
    index.erase("");
    return index;
  }();
  const auto found = by_name.find(lowercase(name));
  return found == by_name.end() ? nullptr : found->second;
}

}  // namespace winnow
