#include <algorithm>

#include "runtime/command_line.h"
#include "tools/sim/control.h"
#include "tools/sim/record.h"
#include "tools/sim/simulation.h"

namespace weft::sim {
namespace {

/// What `run` and `record` have in common.
void add_fabric_options(CLI::App& command, Settings& settings) {
  FabricPlan& plan = settings.fabric;
  command.fallthrough();
  std::vector<CLI::Option*> kinds{
      command
          .add_option("--topology", plan.topology_file, "The fabric, as ibnetdiscover prints it")
          ->type_name("FILE")};
  auto* const radix =
      command.add_option("--radix", plan.radix, "The ports on each switch of a generated fabric")
          ->type_name("N")
          ->excludes(kinds.front());
  const auto add_kind = [&](const char* name, std::optional<unsigned>& hosts, const char* help) {
    auto* const option = command.add_option(name, hosts, help)->type_name("HOSTS")->needs(radix);
    for (CLI::Option* other : kinds) option->excludes(other);
    return kinds.emplace_back(option);
  };
  auto* const fat_tree = add_kind("--fat-tree", plan.fat_tree, "Or else a generated fat tree");
  add_kind("--dragonfly", plan.dragonfly, "Or a dragonfly");
  add_kind("--dragonfly-plus", plan.dragonfly_plus, "Or a dragonfly whose groups are fat trees");
  command.add_option("--oversubscription", plan.oversubscription, "A leaf's hosts for each uplink")
      ->type_name("N")
      ->needs(fat_tree);
  command.add_flag("--adaptive-routing", plan.adaptive_routing,
                   "Spread traffic over the shortest paths, whatever the tables say");
  command.add_option("--from", plan.origin, "The host that the fabric is seen from")
      ->type_name("NODE");
  add_duration_option(command, "--sm-delay", settings.timing.manager_delay,
                      "How long the subnet manager takes to deal with a changed link");
  command.add_option("--scenario", settings.scenario_file, "The jobs, flows and faults")
      ->type_name("FILE");
  add_server_options(command, settings.server.url, settings.server.token_file);
}

void require_fabric(const FabricPlan& plan) {
  if (plan.topology_file || plan.fat_tree || plan.dragonfly || plan.dragonfly_plus) return;
  throw CLI::RequiredError("--topology, --fat-tree, --dragonfly or --dragonfly-plus");
}

void refuse_extras(const CLI::App& app) {
  if (!app.remaining(true).empty()) throw CLI::ExtrasError(app.remaining(true));
}

CLI::App& add_run(CLI::App& app, Settings& settings) {
  CLI::App& run = *app.add_subcommand("run", "Run a command as if on a host of the fabric");
  add_fabric_options(run, settings);
  add_duration_option(run, "--latency", settings.timing.round_trip,
                      "A request's round trip, without the device's own time");
  add_duration_option(run, "--service-time", settings.timing.service,
                      "What a device takes for each request, one at a time");
  run.add_option("--control", settings.control_socket, "Take faults from weft-sim inject here")
      ->type_name("SOCKET");
  run.add_flag("--report-jobs", settings.report_jobs, "Report the scenario's jobs to weftd");
  run.add_option("--stats", settings.statistics_file, "Write what the clients sent, as JSON")
      ->type_name("FILE");
  run.footer("End the options with -- and the command, such as: -- ibnetdiscover -p");
  run.callback([&] {
    require_fabric(settings.fabric);
    if (settings.command.empty()) throw CLI::RequiredError("a command after --");
    refuse_extras(app);
    if (settings.report_jobs && !settings.scenario_file) {
      throw CLI::RequiresError("--report-jobs", "--scenario");
    }
  });
  return run;
}

CLI::App& add_record(CLI::App& app, Settings& settings, RecordSettings& recording) {
  CLI::App& command = *app.add_subcommand(
      "record", "Play a scenario in virtual time, and send weftd what would have been collected");
  add_fabric_options(command, settings);
  add_duration_option(command, "--duration", recording.duration, "How much time to play", kStep)
      ->default_str("")
      ->required();
  add_duration_option(command, "--interval", recording.interval, "The time between sweeps", kStep);
  command.add_option("--start", recording.start, "When it begins; by default it ends now")
      ->type_name("TIME");
  command.add_option("--fabric", recording.fabric, "The fabric's name")
      ->type_name("NAME")
      ->capture_default_str();
  command.add_option("--output", recording.output, "Write the batches here and send nothing")
      ->type_name("DIR");
  command.callback([&] {
    require_fabric(settings.fabric);
    refuse_extras(app);
    if (!settings.command.empty()) throw CLI::ExtrasError(settings.command);
  });
  return command;
}

}  // namespace
}  // namespace weft::sim

int main(int argc, char** argv) {
  using namespace weft;

  CLI::App app{"A simulated InfiniBand fabric, for demos, tests and benchmarks", "weft-sim"};
  app.require_subcommand(1);
  sim::Settings settings;
  sim::RecordSettings recording;
  const CLI::App& run = sim::add_run(app, settings);
  const CLI::App& record = sim::add_record(app, settings, recording);

  CLI::App& inject = *app.add_subcommand("inject", "Give a running simulator a fault");
  std::string control;
  inject.add_option("--control", control, "As given to weft-sim run")
      ->type_name("SOCKET")
      ->envname(sim::kControlVariable)
      ->required();
  std::vector<std::string> words;
  inject.add_option("fault", words, "Its kind and keys, such as: link-down node=leaf01 port=13")
      ->type_name("KIND KEY=VALUE")
      ->required();
  inject.callback([&] { sim::refuse_extras(app); });

  // CLI11 would split an argument such as [a,b], so it never sees the command.
  char** const dashes = std::find(argv, argv + argc, std::string_view{"--"});
  if (dashes != argv + argc) settings.command.assign(dashes + 1, argv + argc);
  // What is left over is most likely a command that lacks its dashes, so each callback judges it.
  app.allow_extras();
  return run_program(app, static_cast<int>(dashes - argv), argv, [&] {
    if (run) return sim::simulate(settings);
    if (record) {
      sim::record(settings, recording);
    } else {
      sim::send_fault(control, words);
    }
    return 0;
  });
}
