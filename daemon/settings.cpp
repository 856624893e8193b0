#include "daemon/settings.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <map>

#include "runtime/failure.h"
#include "runtime/files.h"

namespace weft::daemon {
namespace {

std::string place(const std::filesystem::path& file, const toml::source_region& source) {
  return fmt::format("{}, line {}", file.string(), source.begin.line);
}

toml::table parse(const std::filesystem::path& file) try {
  return toml::parse(read_file(file));
} catch (const std::system_error& error) {
  throw Failure(error.what(), "give --config a TOML file");
} catch (const toml::parse_error& error) {
  throw Failure(fmt::format("{}: {}", place(file, error.source()), error.description()),
                R"(write each setting as key = "value")");
}

}  // namespace

void fill_from_file(Settings& settings, const std::filesystem::path& file) {
  const std::map<std::string_view, std::optional<std::string>*> keys{
      {"database", &settings.database},
      {"listen", &settings.listen},
      {"state_dir", &settings.state_dir}};
  for (const auto& [key, value] : parse(file)) {
    const auto setting = keys.find(key.str());
    if (setting == keys.end()) {
      throw Failure(fmt::format("{}: unknown setting '{}'", place(file, key.source()), key.str()),
                    "the settings are database, listen and state_dir");
    }
    if (!value.is_string()) {
      throw Failure(fmt::format("{}: '{}' is not text", place(file, key.source()), key.str()),
                    "put its value in double quotes");
    }
    if (!*setting->second) *setting->second = value.value<std::string>();
  }
}

}  // namespace weft::daemon
