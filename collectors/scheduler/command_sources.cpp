#include <fmt/format.h>
#include <unistd.h>

#include <random>

#include "collectors/scheduler/client_program.h"
#include "collectors/scheduler/hook_event.h"
#include "collectors/scheduler/sources.h"
#include "formats/jobs/fields.h"
#include "formats/scanner.h"
#include "formats/text_file.h"
#include "runtime/clock.h"
#include "runtime/failure.h"

namespace weft::scheduler {
namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;
using Scope = Source::Scope;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// Slurm escapes nothing, so a job's name could pass for further rows if it knew the delimiter.
std::string unguessable_delimiter() {
  std::random_device random;
  return fmt::format("|{:08x}|", random());
}

Command on_cluster(Command command, const std::string& cluster) {
  if (!cluster.empty()) command.insert(command.begin() + 1, "--clusters=" + cluster);
  return command;
}

/// From the lines `Key = value` of `scontrol show config`.
std::string setting(std::string_view config, std::string_view key) {
  std::string value;
  formats::for_each_line(config, [&](std::string_view line, std::size_t) {
    formats::Scanner scanner{line};
    if (scanner.word() == key && scanner.take("=")) value = scanner.rest();
  });
  return value;
}

bool sees_all_jobs(std::string_view config) {
  return setting(config, "PrivateData").find("jobs") == std::string::npos || ::geteuid() == 0 ||
         setting(config, "SlurmUser").ends_with(fmt::format("({})", ::geteuid()));
}

/// As text: `squeue --json` is many times the size, and needs plugins that a site may lack.
formats::JobListing list_queue(const std::string& cluster) {
  const std::vector<std::pair<const char*, const char*>> columns{{"JobID", "JobID"},
                                                                 {"ArrayJobID", "ArrayJobID"},
                                                                 {"ArrayTaskID", "ArrayTaskID"},
                                                                 {"HetJobID", "HetJobID"},
                                                                 {"HetJobOffset", "HetJobOffset"},
                                                                 {"RestartCnt", "Restarts"},
                                                                 {"UserName", "User"},
                                                                 {"UserID", "UID"},
                                                                 {"Account", "Account"},
                                                                 {"Partition", "Partition"},
                                                                 {"State", "State"},
                                                                 {"StartTime", "Start"},
                                                                 {"EndTime", "End"},
                                                                 {"NodeList", "NodeList"},
                                                                 {"Name", "Name"}};
  const std::string delimiter = unguessable_delimiter();
  std::vector<std::string> fields;
  std::string header;
  for (const auto& [field, heading] : columns) {
    // With no width, nothing is cut.
    fields.push_back(fmt::format("{}:{}", field, delimiter));
    header += heading + delimiter;
  }
  const std::string rows =
      output_of(on_cluster({"squeue", "--all", "--local", "--states=all", "--noheader",
                            fmt::format("--Format={}", fmt::join(fields, ","))},
                           cluster));
  return formats::read_job_table(header + '\n' + rows, delimiter);
}

formats::JobListing list_accounts(const std::string& cluster, Time since) {
  const bool counts_restarts =
      output_of({"sacct", "--helpformat"}).find("Restarts") != std::string::npos;
  const std::string delimiter = unguessable_delimiter();

  const std::string rows = output_of(on_cluster(
      {"sacct", "--allusers", "--allocations", "--duplicates", "--local", "--parsable",
       "--delimiter=" + delimiter, "--starttime=" + relative_time(since),
       fmt::format("--format=JobID,JobIDRaw,{}User,UID,Account,Partition,State,Start,End,NodeList,"
                   "JobName",
                   counts_restarts ? "Restarts," : "")},
      cluster));
  return formats::read_job_table(rows, delimiter);
}

formats::JobListing list_pbs_jobs() {
  Command command{"qstat", "-f", "-F", "json", "-t", "-x"};
  try {
    return formats::read_jobs(output_of(command));
  } catch (const Failure& cause) {
    // Finished jobs are kept only with job_history_enable.
    if (std::string_view{cause.what()}.find("history") == std::string_view::npos) throw;
  }
  command.pop_back();
  return formats::read_jobs(output_of(command));
}

}  // namespace

std::string relative_time(Time time) {
  const auto ago = std::chrono::ceil<std::chrono::seconds>(now() - time);
  return fmt::format("now-{}", std::max<std::int64_t>(ago.count(), 1));
}

bool has_slurm() {
  const auto squeue = find_program("squeue");
  if (!squeue) return false;
  return !own_variable("SLURM_CONF").empty() || !own_variable("SLURM_CONF_SERVER").empty() ||
         is_there("/etc/slurm/slurm.conf") || is_there("/run/slurm/conf/slurm.conf") ||
         is_there(squeue->parent_path() / "../etc/slurm.conf");
}

bool has_pbs() {
  return find_program("qstat") &&
         (!own_variable("PBS_CONF_FILE").empty() || is_there("/etc/pbs.conf"));
}

std::vector<Source> slurm_sources(const std::string& cluster) {
  const std::string config = output_of(on_cluster({"scontrol", "show", "config"}, cluster));
  const std::string name = setting(config, "ClusterName");
  std::vector<Source> sources{{"squeue", name,
                               sees_all_jobs(config) ? Scope::kWholeQueue : Scope::kPartOfQueue,
                               [cluster](Time) { return list_queue(cluster); }}};
  if (setting(config, "AccountingStorageType").ends_with("slurmdbd")) {
    sources.push_back({"sacct", name, Scope::kHistory,
                       [cluster](Time since) { return list_accounts(cluster, since); }});
  }
  return sources;
}

Source pbs_source() {
  return {"qstat", "", Scope::kWholeQueue, [](Time) { return list_pbs_jobs(); }};
}

}  // namespace weft::scheduler
