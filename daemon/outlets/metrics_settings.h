#pragma once

#include <map>
#include <optional>
#include <string>

#include "daemon/setting_group.h"
#include "model/time.h"
#include "wire/endpoint.h"

namespace weft::web {
struct MetricChoice;
}

namespace weft::daemon {

struct RemoteWritePlan {
  wire::Endpoint endpoint;
  Milliseconds interval{};
  std::uint64_t buffer_bytes = 0;
  std::map<std::string, std::string> labels;
  bool own_names = true;
  bool exporter_names = false;
};

SettingGroup metrics_settings();

// These throw Failure.
web::MetricChoice metric_choice_from(const Settings& settings);
std::optional<RemoteWritePlan> remote_write_from(const Settings& settings);

}  // namespace weft::daemon
