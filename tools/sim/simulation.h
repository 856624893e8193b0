#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tools/sim/exchange.h"
#include "tools/sim/fabric_plan.h"
#include "wire/http_client.h"

namespace weft::sim {

struct Settings {
  FabricPlan fabric;
  Timing timing;
  std::optional<std::string> control_socket;
  std::optional<std::string> scenario_file;
  std::optional<std::string> statistics_file;
  bool report_jobs = false;
  wire::ServerAddress server;
  std::vector<std::string> command;
};

/// Empty if the settings name no file. Throws Failure.
Scenario load_scenario(const Settings& settings);

/// Runs the command on a simulated fabric, and returns its exit status. Throws Failure.
int simulate(const Settings& settings);

}  // namespace weft::sim
