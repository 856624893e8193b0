#include "daemon/settings.h"

#include <fmt/format.h>

#include "daemon/access_settings.h"
#include "daemon/outlets/alert_settings.h"
#include "daemon/outlets/metrics_settings.h"
#include "daemon/retention_settings.h"
#include "formats/error_thresholds.h"
#include "formats/format_error.h"
#include "formats/node_name_map.h"
#include "model/records.h"
#include "model/text.h"
#include "storage/address.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

constexpr const char* kUsualListen = "127.0.0.1:9810";
constexpr const char* kUsualStateDirectory = "/var/lib/weft";

template <typename Read>
auto read_as(const Settings& settings, const char* key, Read read) try {
  return read(*settings.contents(key));
} catch (const formats::FormatError& error) {
  throw std::runtime_error(settings.required(key) + ", " + error.what());
}

void check_server(const Settings& settings) {
  listen_address_from(settings);
  state_directory_from(settings);
  for (const char* key : {"database", "history_database"}) {
    if (settings.has(key) && !storage::is_address(settings.required(key))) {
      settings.blame(key, "the address is not like postgresql://USER@HOST/DATABASE");
    }
  }
  if (settings.has("history_database") && !settings.has("database")) {
    settings.blame("history_database", "it must be a standby of `database`, which is not set");
  }
}

SettingGroup server_settings() {
  return {"Server",
          {{"listen", "HOST:PORT", kUsualListen, "The address to serve on"},
           {"state_dir", "DIR", kUsualStateDirectory, "For the tokens and the private database"},
           {"database", "URL", "",
            "A PostgreSQL 15 or later, as postgresql://USER@HOST/DATABASE, or with HOST,HOST for "
            "failover; without it, weftd runs its own"},
           {"history_database", "URL", "", "A streaming standby of that, to read history from"}},
          check_server};
}

SettingGroup fabric_settings() {
  return {"Fabrics",
          {{"host_pattern", "REGEX", "", "Its first group is the host in an adapter's description",
            Takes::kReload},
           {"node_name_map", "FILE", "", "Names by GUID, as for infiniband-diags", Takes::kReload},
           {"adaptive_routing", "FABRICS", "",
            "The fabrics that route adaptively, with commas between, or all"},
           {"error_thresholds", "FILE", "",
            "Errors an hour that are an incident, as for ibqueryerrors", Takes::kReload},
           {"quiet_time", "DURATION", "15m",
            "Errors and flapping clear after this long without more", Takes::kReload},
           {"forget_after", "DURATION", "24h",
            "A link or switch that stays down clears after this long", Takes::kReload}},
          [](const Settings& settings) {
            naming_from(settings);
            adaptive_fabrics_from(settings);
            policy_from(settings);
          }};
}

}  // namespace

std::vector<SettingGroup> setting_groups() {
  return {server_settings(),    access_settings(),  fabric_settings(),
          retention_settings(), metrics_settings(), alert_settings()};
}

std::string listen_address_from(const Settings& settings) {
  std::string address = settings.text("listen").value_or(kUsualListen);
  const std::size_t colon = address.rfind(':');
  const std::string port = colon == address.npos ? "" : address.substr(colon + 1);
  if (port.empty() || port.size() > 5 || port.find_first_not_of("0123456789") != port.npos ||
      std::stoi(port) > 65535 || address.find('/') != address.npos) {
    settings.reject("listen", fmt::format("write it as HOST:PORT, such as {}", kUsualListen));
  }
  return address;
}

std::filesystem::path state_directory_from(const Settings& settings) {
  if (settings.text("state_dir") == "") settings.reject("state_dir", "give it a directory");
  return settings.text("state_dir").value_or(kUsualStateDirectory);
}

Naming naming_from(const Settings& settings) {
  Naming naming;
  if (settings.has("node_name_map")) {
    naming.name_map = read_as(settings, "node_name_map", formats::read_node_name_map);
    for (auto& [guid, name] : naming.name_map) name = valid_text(name);
  }
  try {
    if (const auto pattern = settings.text("host_pattern")) naming.pattern = host_pattern(*pattern);
  } catch (const std::invalid_argument& cause) {
    settings.reject(
        "host_pattern",
        fmt::format(R"({}; give it a regular expression such as '^ib-(\w+)')", cause.what()));
  }
  return naming;
}

analysis::HealthPolicy policy_from(const Settings& settings) {
  analysis::HealthPolicy policy;
  policy.quiet_time = settings.duration("quiet_time", 1s).value_or(policy.quiet_time);
  policy.forget_after = settings.duration("forget_after", 1s).value_or(policy.forget_after);
  if (!settings.has("error_thresholds")) return policy;
  for (const auto& [counter, threshold] :
       read_as(settings, "error_thresholds", formats::read_error_thresholds)) {
    // The file may also name PortXmitWait, which is congestion, and LinkDowned, which has its own
    // events.
    if (policy.errors_per_hour.contains(counter)) policy.errors_per_hour[counter] = threshold;
  }
  return policy;
}

std::string adaptive_fabrics_from(const Settings& settings) {
  const std::vector<std::string> names = settings.list("adaptive_routing");
  if (!std::ranges::all_of(names, is_fabric_name)) {
    settings.reject("adaptive_routing",
                    "give it the names of fabrics with commas between them, or all");
  }
  return fmt::to_string(fmt::join(names, ","));
}

}  // namespace weft::daemon
