#include "collectors/scheduler/hook_event.h"

#include <cstdlib>

#include "collectors/scheduler/job_news.h"
#include "formats/jobs/fields.h"
#include "formats/scanner.h"
#include "model/hostlist.h"
#include "runtime/failure.h"
#include "runtime/log.h"

namespace weft::scheduler {
namespace {

using formats::whole_number;
using Kind = JobEvent::Kind;

Kind kind_of(const std::string& context) {
  if (context == "prolog_slurmctld" || context == "prolog_slurmd") return Kind::kStarted;
  if (context == "epilog_slurmctld" || context == "epilog_slurmd") return Kind::kEnded;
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
  const auto wait_status = whole_number(environment("SLURM_JOB_EXIT_CODE"));
  return !wait_status ? "" : *wait_status == 0 ? "completed" : "failed";
}

std::string alias_of(const Environment& environment, const std::string& id) {
  const std::string array = environment("SLURM_ARRAY_JOB_ID");
  const std::string task = environment("SLURM_ARRAY_TASK_ID");
  if (!array.empty() && !task.empty()) return array + '_' + task;
  const auto leader = whole_number(environment("SLURM_HET_JOB_ID"));
  const auto own = whole_number(id);
  if (!leader || *leader == 0 || own < leader) return {};
  // A node's hooks are not told the offset, but components are numbered in a row.
  const auto offset = whole_number(environment("SLURM_HET_JOB_OFFSET"));
  return fmt::format("{}+{}", *leader, offset.value_or(own.value_or(0) - *leader));
}

std::optional<JobEvent> slurm_event(const Environment& environment, Time now) {
  const Kind kind = kind_of(environment("SLURM_SCRIPT_CONTEXT"));
  const std::string id = environment("SLURM_JOB_ID");
  if (id.empty()) throw Failure("SLURM_JOB_ID is not set", "let Slurm run weft hook");
  JobEvent event{.kind = kind,
                 .at = now,
                 .key = {environment("SLURM_CLUSTER_NAME"), id,
                         whole_number(environment("SLURM_JOB_RESTART_COUNT")).value_or(0)},
                 .name = environment("SLURM_JOB_NAME"),
                 .user = environment("SLURM_JOB_USER"),
                 .uid = whole_number(environment("SLURM_JOB_UID")),
                 .account = environment("SLURM_JOB_ACCOUNT"),
                 .partition = environment("SLURM_JOB_PARTITION"),
                 .hosts = hosts_of(environment),
                 .state = kind == Kind::kEnded ? state_of(environment) : ""};
  give_alias(event, alias_of(environment, id));
  if (event.key.id == id) return event;
  // A heterogeneous job is named after its leader, and lasts as long.
  if (kind == Kind::kEnded) return std::nullopt;
  event.name.clear();
  event.partition.clear();
  return event;
}

JobEvent pbs_event(const Environment& environment, Time now) {
  const formats::ListedJob job = formats::pbs_job(environment("PBS_JOBID"));
  if (job.id.empty()) throw Failure("PBS_JOBID is not set", "let weft_hook.py run weft hook");
  const std::uint32_t runs = whole_number(environment("PBS_RUN_COUNT")).value_or(1);
  JobEvent event{.kind = environment("PBS_HOOK_EVENT") == "end" ? Kind::kEnded : Kind::kStarted,
                 .at = now,
                 .key = {job.cluster, job.id, std::max(runs, 1U) - 1},
                 .name = environment("PBS_JOBNAME"),
                 .user = environment("PBS_EUSER"),
                 .account = environment("PBS_ACCOUNT"),
                 .partition = environment("PBS_QUEUE"),
                 .hosts = formats::pbs_hosts(environment("PBS_EXEC_HOST"))};
  give_alias(event, job.alias);
  const std::string status = environment("PBS_EXIT_STATUS");
  const auto number = formats::Scanner{status}.number<int>();
  if (number && event.kind == Kind::kEnded) event.state = formats::pbs_final_state(*number);
  return event;
}

}  // namespace

std::string own_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<JobEvent> hook_event(const Environment& environment, Time now) {
  if (environment("PBS_HOOK_EVENT").empty()) return slurm_event(environment, now);
  return pbs_event(environment, now);
}

}  // namespace weft::scheduler
