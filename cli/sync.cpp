#include <fmt/core.h>

#include <set>

#include "cli/hook.h"
#include "cli/terminal.h"
#include "cli/times.h"
#include "collectors/scheduler/reconciler.h"
#include "runtime/clock.h"
#include "runtime/failure.h"
#include "wire/delivery.h"

namespace weft::cli {
namespace {

using scheduler::Source;

/// One run. No trouble with one source keeps the others, or the spool, from weftd.
class Sync {
 public:
  explicit Sync(const Call& call)
      : call_(call), client_(call.server), spool_(hook_spool(call)), spooled_(spool_.size()) {}

  void ask_schedulers() {
    const std::string choice = call_.text("--source");
    const bool is_auto = choice == "auto";
    if (call_.has("--slurmrestd")) {
      attempt([&] { ask_slurmrestd(); });
    } else if (choice == "squeue" || choice == "sacct" ||
               (is_auto && (call_.has("--cluster") || scheduler::has_slurm()))) {
      const auto clusters =
          call_.has("--cluster") ? call_.texts("--cluster") : std::vector<std::string>{""};
      for (const std::string& cluster : clusters) attempt([&] { ask_slurm(cluster, choice); });
    } else if (choice == "qstat" || (is_auto && scheduler::has_pbs())) {
      attempt([&] { ask(scheduler::pbs_source()); });
    }
  }

  void deliver() {
    const auto deadline = wire::Deadline::clock::now() + std::chrono::minutes{5};
    if (const auto obstacle = wire::drain(spool_, client_, deadline)) {
      troubles_.push_back(fmt::format("{} ({} in the spool)", *obstacle,
                                      counted(spool_.size(), "batch stays", "batches stay")));
    }
  }

  void finish() const {
    if (!troubles_.empty()) throw std::runtime_error(listed(troubles_));
    const Json summary = Json::object({{"spooled", spooled_}, {"sources", results_}});
    if (call_.json) return print_json(summary);
    print_line(fmt::format("Sent {} from the spool.", counted(spooled_, "batch", "batches")));
    if (results_.empty() && call_.text("--source") == "auto") {
      print_line("No scheduler is configured on this host; --source names one.");
    }
    for (const Json& result : results_) {
      const auto clusters = result["clusters"].texts();
      print_line(fmt::format(
          "{}{}: {} running, {} ended, {} new or changed.", result["source"].text(),
          clusters.empty() ? "" : " on " + listed(clusters), result["running"].integer(),
          result["ended"].integer(), result["changed"].integer()));
    }
  }

 private:
  void attempt(const std::function<void()>& work) try {
    work();
  } catch (const std::exception& error) {
    troubles_.emplace_back(error.what());
  }

  void ask_slurm(const std::string& cluster, const std::string& choice) {
    const std::vector<Source> sources = scheduler::slurm_sources(cluster);
    if (choice == "sacct" && sources.back().name != choice) {
      throw Failure(fmt::format("the cluster '{}' keeps no accounts", sources[0].cluster),
                    "leave --source out");
    }
    for (const Source& source : sources) {
      if (choice == "auto" || choice == source.name) attempt([&] { ask(source); });
    }
  }

  void ask_slurmrestd() {
    for (const Source& source :
         scheduler::rest_sources({call_.text("--slurmrestd"), call_.text("--slurm-token-file")})) {
      attempt([&] { ask(source); });
    }
  }

  /// Through the spool: the queue forgets a finished job in minutes, and weftd may be down longer.
  void ask(const Source& source) {
    const Time at = now();
    std::optional<Time> since;
    if (call_.has("--since")) {
      since = parse_time(moment_parameter(call_.text("--since"), unix_seconds(at)));
    }
    // Accounting lists a runaway job as running for ever, and would reopen what the queue closes.
    const bool only_ended =
        source.scope == Source::Scope::kHistory && queues_read_.contains(source.cluster);
    const auto result =
        scheduler::reconcile(source, call_.state_directory, since, at, only_ended,
                             [&](std::vector<Record> batch) { spool_.append(std::move(batch)); });
    if (result.knows_all_running) queues_read_.insert(source.cluster);
    for (const std::string& warning : result.warnings) warn(source.name + ": " + warning);
    results_.push_back(Json::object({{"source", source.name},
                                     {"clusters", result.clusters},
                                     {"running", result.running},
                                     {"ended", result.ended},
                                     {"changed", result.news},
                                     {"warnings", result.warnings}}));
  }

  const Call& call_;
  wire::HttpClient client_;
  wire::Spool spool_;
  std::size_t spooled_;
  std::set<std::string> queues_read_;  ///< By cluster.
  std::vector<Json> results_;
  std::vector<std::string> troubles_;
};

}  // namespace

Command sync_command() {
  return {.name = "sync",
          .summary = "Send what the hooks have spooled, and reconcile jobs with the scheduler",
          .details =
              "Run it every minute. It records the jobs that run, fills in how they ended, and "
              "closes those that the scheduler no longer has. It needs no hooks.",
          .examples = {"weft sync", "weft sync --cluster east west --since 7d",
                       "weft sync --slurmrestd http://head:6820 --slurm-token-file slurm.jwt"},
          .options = {{.name = "--source",
                       .value = "NAME",
                       .help = "Whom to ask; auto is squeue and sacct, or else qstat",
                       .fallback = "auto",
                       .choices = {"auto", "squeue", "sacct", "qstat", "none"}},
                      {.name = "--cluster",
                       .value = "NAME",
                       .help = "Slurm clusters to ask, in place of this host's own",
                       .many = true},
                      {.name = "--slurmrestd",
                       .value = "URL",
                       .help = "Ask slurmrestd instead, at http://HOST:PORT or unix:PATH",
                       .excludes = "--cluster"},
                      {"--slurm-token-file", "FILE", "Its token, if not in SLURM_JWT"},
                      time_option("--since", "Read accounting from then, not from the last run")},
          .run =
              [](const Call& call) {
                Sync sync{call};
                sync.ask_schedulers();
                sync.deliver();
                sync.finish();
                return kFine;
              },
          .takes_fabric = false};
}

}  // namespace weft::cli
