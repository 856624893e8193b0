#pragma once

#include <string>

#include "cli/api.h"
#include "cli/command.h"

// How commands name a job.

namespace weft::cli {

Option job_argument(std::string name, std::string help);
Option cluster_option(std::string name, std::string help);
Option attempt_option(std::string name, std::string help);

/// `/jobs/ID`, whatever characters the id has.
std::string job_path(const std::string& id);

}  // namespace weft::cli
