#include "daemon/settings.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "formats/error_thresholds.h"
#include "formats/format_error.h"
#include "formats/node_name_map.h"
#include "model/text.h"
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

template <typename Read>
auto read_as(const char* key, const std::string& file, Read read) try {
  return read(read_file(file));
} catch (const std::system_error& error) {
  throw Failure(error.what(), fmt::format("check the setting {}", key));
} catch (const formats::FormatError& error) {
  throw std::runtime_error(file + ", " + error.what());
}

void set_duration(Milliseconds& duration, const char* key, const std::optional<std::string>& text) {
  if (!text) return;
  const auto parsed = parse_duration(*text);
  if (parsed < std::chrono::seconds{1}) {
    throw Failure(fmt::format("the setting {} is '{}'", key, *text),
                  "give it a duration of 1s or more, such as 15m");
  }
  duration = std::chrono::round<Milliseconds>(*parsed);
}

}  // namespace

void fill_from_file(Settings& settings, const std::filesystem::path& file) {
  for (const auto& [key, value] : parse(file)) {
    const auto* setting = std::ranges::find(kSettings, key.str(), &Setting::key);
    if (setting == kSettings.end()) {
      throw Failure(fmt::format("{}: unknown setting '{}'", place(file, key.source()), key.str()),
                    "the settings are the flags in weftd --help, with underscores for dashes");
    }
    if (!value.is_string()) {
      throw Failure(fmt::format("{}: '{}' is not text", place(file, key.source()), key.str()),
                    "put its value in double quotes");
    }
    if (!(settings.*setting->value)) settings.*setting->value = value.value<std::string>();
  }
}

Naming naming_from(const Settings& settings) {
  Naming naming;
  if (settings.node_name_map) {
    naming.name_map =
        read_as("node_name_map", *settings.node_name_map, formats::read_node_name_map);
    for (auto& [guid, name] : naming.name_map) name = valid_text(name);
  }
  try {
    if (settings.host_pattern) naming.pattern = host_pattern(*settings.host_pattern);
  } catch (const std::invalid_argument& cause) {
    throw Failure(fmt::format("the setting host_pattern is no use: {}", cause.what()),
                  R"(give it a regular expression such as '^ib-(\w+)')");
  }
  return naming;
}

analysis::HealthPolicy policy_from(const Settings& settings) {
  analysis::HealthPolicy policy;
  set_duration(policy.quiet_time, "quiet_time", settings.quiet_time);
  set_duration(policy.forget_after, "forget_after", settings.forget_after);
  if (!settings.error_thresholds) return policy;
  for (const auto& [counter, threshold] :
       read_as("error_thresholds", *settings.error_thresholds, formats::read_error_thresholds)) {
    // The file may also name PortXmitWait, which is congestion, and LinkDowned, which has its own
    // events.
    if (policy.errors_per_hour.contains(counter)) policy.errors_per_hour[counter] = threshold;
  }
  return policy;
}

}  // namespace weft::daemon
