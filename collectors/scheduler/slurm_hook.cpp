#include "collectors/scheduler/slurm_hook.h"

#include <charconv>

#include "model/hostlist.h"
#include "runtime/failure.h"
#include "runtime/log.h"

namespace weft::scheduler {
namespace {

std::optional<std::uint32_t> number(std::string_view text) {
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional{value} : std::nullopt;
}

JobEvent::Kind kind_of(const std::string& context) {
  if (context == "prolog_slurmctld" || context == "prolog_slurmd") return JobEvent::Kind::kStarted;
  if (context == "epilog_slurmctld" || context == "epilog_slurmd") return JobEvent::Kind::kEnded;
  throw Failure(
      context.empty() ? "SLURM_SCRIPT_CONTEXT is not set"
                      : fmt::format("SLURM_SCRIPT_CONTEXT is '{}'", context),
      "run weft hook as Slurm's PrologSlurmctld and EpilogSlurmctld, or Prolog and Epilog");
}

/// A job is worth recording even if its host list cannot be read.
std::vector<std::string> hosts_of(const Environment& environment) try {
  const std::string list = environment("SLURM_JOB_NODELIST");
  return expand_hostlist(list.empty() ? environment("SLURM_NODELIST") : list);
} catch (const std::invalid_argument& cause) {
  log::warning("recording the job without its hosts: {}", cause.what());
  return {};
}

/// No hook is told the state, and only the controller's is sure to get an exit code.
std::string state_of(const Environment& environment) {
  const std::string status_and_signal = environment("SLURM_JOB_EXIT_CODE2");
  if (!status_and_signal.empty()) return status_and_signal == "0:0" ? "completed" : "failed";
  const auto wait_status = number(environment("SLURM_JOB_EXIT_CODE"));
  return !wait_status ? "" : *wait_status == 0 ? "completed" : "failed";
}

}  // namespace

JobEvent slurm_hook_event(const Environment& environment, Time now) {
  const JobEvent::Kind kind = kind_of(environment("SLURM_SCRIPT_CONTEXT"));
  const std::string id = environment("SLURM_JOB_ID");
  if (id.empty()) throw Failure("SLURM_JOB_ID is not set", "let Slurm run weft hook");
  return {.kind = kind,
          .at = now,
          .key = {environment("SLURM_CLUSTER_NAME"), id,
                  number(environment("SLURM_JOB_RESTART_COUNT")).value_or(0)},
          .name = environment("SLURM_JOB_NAME"),
          .user = environment("SLURM_JOB_USER"),
          .uid = number(environment("SLURM_JOB_UID")),
          .account = environment("SLURM_JOB_ACCOUNT"),
          .partition = environment("SLURM_JOB_PARTITION"),
          .hosts = hosts_of(environment),
          .state = kind == JobEvent::Kind::kEnded ? state_of(environment) : ""};
}

}  // namespace weft::scheduler
