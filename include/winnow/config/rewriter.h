#pragma once

#include <string>

#include "winnow/base/files.h"
#include "winnow/config/settings.h"

namespace winnow {

// Makes the file at `path` yield `settings`. Only the lines of settings that differ are touched.
// `start_directory` is where the file's relative includes were first looked up.
Status rewrite_config_file(const std::string& path, const std::string& start_directory, const Settings& settings,
                           FileSystem& files);

}  // namespace winnow
