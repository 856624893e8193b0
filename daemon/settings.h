#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "analysis/health/policy.h"
#include "model/naming.h"

namespace weft::daemon {

inline constexpr const char* kDefaultListen = "127.0.0.1:9810";
inline constexpr const char* kDefaultStateDirectory = "/var/lib/weft";

struct Settings {
  std::optional<std::string> listen;
  std::optional<std::string> state_dir;
  std::optional<std::string> database;
  std::optional<std::string> host_pattern;
  std::optional<std::string> node_name_map;
  std::optional<std::string> error_thresholds;
  std::optional<std::string> quiet_time;
  std::optional<std::string> forget_after;
  std::optional<std::string> adaptive_routing;
  std::optional<std::string> keep_raw;
  std::optional<std::string> keep_minute;
  std::optional<std::string> keep_hour;
  std::optional<std::string> keep_reports;
  std::optional<std::string> budget_raw;
  std::optional<std::string> budget_minute;
  std::optional<std::string> budget_hour;
  std::optional<std::string> budget_reports;
};

/// A key in the configuration file and, with dashes for its underscores, a flag.
struct Setting {
  const char* key;
  std::optional<std::string> Settings::* value;
  const char* type;
  const char* usual;  ///< For --help.
  const char* help;
};

inline constexpr std::array<Setting, 17> kSettings{{
    {"listen", &Settings::listen, "HOST:PORT", kDefaultListen, "The address to serve on"},
    {"state_dir", &Settings::state_dir, "DIR", kDefaultStateDirectory,
     "For the tokens and the private database"},
    {"database", &Settings::database, "URL", "",
     "A PostgreSQL 15 or later, as postgresql://USER@HOST/DATABASE; without it, weftd runs its "
     "own"},
    {"host_pattern", &Settings::host_pattern, "REGEX", "",
     "Its first group is the host in an adapter's description"},
    {"node_name_map", &Settings::node_name_map, "FILE", "",
     "Names by GUID, as for infiniband-diags"},
    {"adaptive_routing", &Settings::adaptive_routing, "FABRICS", "",
     "The fabrics that route adaptively, with commas between, or all"},
    {"error_thresholds", &Settings::error_thresholds, "FILE", "",
     "Errors an hour that are an incident, as for ibqueryerrors"},
    {"quiet_time", &Settings::quiet_time, "DURATION", "15m",
     "Errors and flapping clear after this long without more"},
    {"forget_after", &Settings::forget_after, "DURATION", "24h",
     "A link or switch that stays down clears after this long"},
    {"keep_raw", &Settings::keep_raw, "DURATION", "7d", "How long samples are kept"},
    {"keep_minute", &Settings::keep_minute, "DURATION", "35d",
     "How long minutes' rollups are kept"},
    {"keep_hour", &Settings::keep_hour, "DURATION", "400d", "How long hours' rollups are kept"},
    {"keep_reports", &Settings::keep_reports, "DURATION", "7d",
     "How long agents' reports are kept"},
    {"budget_raw", &Settings::budget_raw, "SIZE", "", "The most disk for samples"},
    {"budget_minute", &Settings::budget_minute, "SIZE", "", "The most disk for minutes' rollups"},
    {"budget_hour", &Settings::budget_hour, "SIZE", "", "The most disk for hours' rollups"},
    {"budget_reports", &Settings::budget_reports, "SIZE", "", "The most disk for agents' reports"},
}};

// All of these throw Failure, which names the setting, or the file and its line.

/// Takes from a TOML file the settings that are not set yet.
void fill_from_file(Settings& settings, const std::filesystem::path& file);

/// Without the labels, which are in the database.
Naming naming_from(const Settings& settings);
analysis::HealthPolicy policy_from(const Settings& settings);

}  // namespace weft::daemon
