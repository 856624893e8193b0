#include <fmt/core.h>

#include <fstream>

#include "cli/binary_size.h"
#include "cli/broadcast_inputs.h"
#include "cli/command.h"
#include "cli/job_options.h"
#include "cli/terminal.h"
#include "formats/open_mpi_rules.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

using analysis::BroadcastForecast;

struct Advice {
  JobBroadcasts job;
  RankLayout swept;
  std::vector<BroadcastForecast> forecasts;
  std::vector<BroadcastMethod> best;  ///< For each load, as are the rules.
  std::vector<formats::BroadcastRule> rules;
};

Advice advise(JobBroadcasts job, const BroadcastSweep& sweep) {
  Advice advice{std::move(job), sweep.layout};
  const auto& loads = advice.job.loads;
  advice.forecasts = analysis::rank_broadcasts(loads, advice.job.layout, sweep);
  for (std::size_t load = 0; load < loads.size(); ++load) {
    advice.best.push_back(
        analysis::choose_broadcast(advice.forecasts, load, [](auto&) { return true; }));
    advice.rules.push_back(
        {loads[load].smallest, loads[load].largest,
         analysis::choose_broadcast(advice.forecasts, load, formats::open_mpi_has)});
  }
  return advice;
}

std::vector<std::string> cautions(const Advice& advice) {
  const RankLayout job = advice.job.layout;
  std::vector<std::string> found;
  if (job.hosts > 1 && advice.swept.hosts == 1)
    found.emplace_back(
        "The sweep ran on one host, so the network is taken to be as fast as memory.");
  else if (job.ranks > job.hosts && advice.swept.ranks == advice.swept.hosts)
    found.emplace_back(
        "The sweep had one rank a host, so memory is taken to be as slow as the network.");
  if (job != advice.swept)
    found.emplace_back(
        "The errors are those on the sweep; one with the job's own layout would be surer.");
  return found;
}

Json to_json(const BroadcastMethod& method) {
  return Json::object({{"algorithm", to_string(method.algorithm)},
                       {"chunk", method.chunk > 0 ? Json(method.chunk) : Json()},
                       {"radix", method.radix > 0 ? Json(method.radix) : Json()}});
}

Json to_json(RankLayout layout) {
  return Json::object(
      {{"ranks", layout.ranks}, {"hosts", layout.hosts}, {"crossings", layout.crossings}});
}

Json to_json(const Advice& advice) {
  std::vector<Json> methods;
  methods.reserve(advice.forecasts.size());
  for (const BroadcastForecast& each : advice.forecasts) {
    methods.push_back(to_json(each.method)
                          .with({{"seconds", each.total_seconds},
                                 {"basis", to_string(each.basis)},
                                 {"typical_error", each.error ? Json(each.error->typical) : Json()},
                                 {"worst_error", each.error ? Json(each.error->worst) : Json()}}));
  }
  std::vector<Json> sizes;
  for (std::size_t i = 0; i < advice.best.size(); ++i) {
    const analysis::BroadcastLoad& load = advice.job.loads[i];
    sizes.push_back(Json::object({{"smallest", load.smallest},
                                  {"largest", load.largest},
                                  {"count", load.count},
                                  {"mean_bytes", load.mean_bytes},
                                  {"best", to_json(advice.best[i])},
                                  {"open_mpi", to_json(advice.rules[i].method)}}));
  }
  return Json::object({{"layout", to_json(advice.job.layout)},
                       {"sweep", to_json(advice.swept)},
                       {"methods", methods},
                       {"sizes", sizes},
                       {"cautions", cautions(advice)}});
}

std::string describe(const BroadcastMethod& method) {
  std::string text{to_string(method.algorithm)};
  if (method.chunk > 0) text += ", " + binary_size(method.chunk) + " chunks";
  if (method.radix > 0) text += fmt::format(", radix {}", method.radix);
  return text;
}

std::string describe(RankLayout layout) {
  return counted(layout.ranks, "rank") + " on " + counted(layout.hosts, "host");
}

void print_advice(const Advice& advice) {
  print_line(fmt::format("The job had {}, and the sweep {}.", describe(advice.job.layout),
                         describe(advice.swept)));
  print_line();
  Table methods{{"METHOD", "ALL ITS BROADCASTS", "BASIS", "FIT'S ERROR"}};
  for (const BroadcastForecast& each : advice.forecasts) {
    methods.add({describe(each.method), fmt::format("{:12.3f} ms", each.total_seconds * 1e3),
                 std::string{to_string(each.basis)},
                 each.error ? fmt::format("{:.0f}%, at worst {:.0f}%", each.error->typical * 100,
                                          each.error->worst * 100)
                            : "unknown"});
  }
  methods.print();
  print_line();
  Table sizes{{"SIZES FROM", "BROADCASTS", "BEST", "BEST IN OPEN MPI"}};
  for (std::size_t i = 0; i < advice.best.size(); ++i) {
    sizes.add({binary_size(advice.job.loads[i].smallest),
               fmt::format("{:.0f}", advice.job.loads[i].count), describe(advice.best[i]),
               describe(advice.rules[i].method)});
  }
  sizes.print();
  for (const std::string& caution : cautions(advice)) print_line(caution);
}

void write_rules(const std::string& path, const Advice& advice) {
  std::ofstream file{path};
  file << formats::write_open_mpi_rules(advice.job.layout.ranks, advice.rules) << std::flush;
  if (!file)
    throw Failure("cannot write " + path + ": " + describe_errno(errno), "choose another --rules");
}

int run_advise(const Call& call) {
  const BroadcastSweep sweep = read_sweep(call.text("--sweep"));
  Api api{call.server};
  const JobAddress job{job_path(call.text("job")), call.text("--cluster"), call.text("--attempt")};
  auto broadcasts = sweep.on_gpus ? nccl_broadcasts(api, job) : std::nullopt;
  if (!broadcasts) broadcasts = mpi_broadcasts(api, job);
  if (!broadcasts) {
    throw Failure(fmt::format("no {} of job {} were recorded",
                              sweep.on_gpus ? "broadcasts" : "MPI broadcasts", call.text("job")),
                  "run it with the MPI agent, or give a sweep on GPUs for NCCL's");
  }
  const Advice advice = advise(std::move(*broadcasts), sweep);
  const std::string rules = call.text("--rules");
  if (!rules.empty()) write_rules(rules, advice);
  if (call.json) {
    print_json(to_json(advice));
  } else if (call.csv) {
    print_csv(to_json(advice)["methods"]);
  } else {
    print_advice(advice);
    if (!rules.empty()) {
      print_line();
      print_line(
          "To use the rules: mpirun --mca coll_tuned_use_dynamic_rules 1 --mca "
          "coll_tuned_dynamic_rules_filename " +
          rules);
    }
  }
  return kFine;
}

}  // namespace

Command advise_command() {
  return {
      .name = "advise",
      .summary = "Which broadcast algorithms suit a job's sizes and placement",
      .details =
          "The sweep is what weft-bcast or nccl-tests' broadcast_perf printed, at best on "
          "as many ranks and hosts as the job had.",
      .examples = {"weft advise 4217 --sweep sweep.txt",
                   "weft advise 4217 --sweep sweep.txt --rules bcast.rules"},
      .options = {job_argument("job", "The job"),
                  {.name = "--sweep",
                   .value = "FILE",
                   .help = "Measured broadcasts",
                   .fallback = "sweep.txt"},
                  {.name = "--rules", .value = "FILE", .help = "Write a rules file for Open MPI"},
                  cluster_option("--cluster", "The job's cluster"),
                  attempt_option("--attempt", "How often it had been requeued")},
      .run = run_advise,
      .takes_fabric = false,
      .takes_csv = true};
}

}  // namespace weft::cli
