#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/health/policy.h"
#include "daemon/setting_group.h"
#include "model/naming.h"

namespace weft::daemon {

/// All of weftd's, in the order of --help.
std::vector<SettingGroup> setting_groups();

// These throw Failure, which names the flag, the variable, or the file and its line.

std::string listen_address_from(const Settings& settings);
std::filesystem::path state_directory_from(const Settings& settings);
/// Without the labels, which are in the database.
Naming naming_from(const Settings& settings);
analysis::HealthPolicy policy_from(const Settings& settings);
/// With commas between.
std::string adaptive_fabrics_from(const Settings& settings);

}  // namespace weft::daemon
