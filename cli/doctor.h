#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/api.h"
#include "cli/command.h"

// The checks of `weft doctor`. None of them changes anything.

namespace weft::cli::doctor {

enum class Result : std::uint8_t { kOk, kSkipped, kWarning, kFailed };

struct Finding {
  std::string check;
  Result result = Result::kOk;
  std::string message;
  std::string fix;  ///< Empty if there is nothing to do.
};

using Findings = std::vector<Finding>;

/// Its adapter, the MAD device, the token's file and weft-node's socket.
void examine_host(const Call& call, Findings& findings);

/// weftd, its fabrics and the clocks. Empty if weftd cannot be asked anything.
std::unique_ptr<Api> examine_server(const Call& call, Findings& findings);

/// Throws Failure if scontrol does.
void examine_slurm_hooks(Findings& findings);
Finding examine_pbs_hook();

/// The hooks, and whether weftd knows the scheduler's jobs and hosts. `api` may be null.
void examine_scheduler(Api* api, Findings& findings);

}  // namespace weft::cli::doctor
