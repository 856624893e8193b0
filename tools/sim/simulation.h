#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tools/sim/exchange.h"
#include "wire/http_client.h"

namespace weft::sim {

struct Settings {
  std::optional<std::string> topology_file;  ///< Without it, a fat tree.
  unsigned hosts = 0;
  unsigned radix = 0;
  std::optional<std::string> origin;  ///< The node that the clients run on.
  Timing timing;
  std::optional<std::string> control_socket;
  std::optional<std::string> scenario_file;
  std::optional<std::string> statistics_file;
  bool report_jobs = false;
  wire::ServerAddress server;
  std::vector<std::string> command;
};

/// Runs the command on a simulated fabric, and returns its exit status. Throws Failure.
int simulate(const Settings& settings);

}  // namespace weft::sim
