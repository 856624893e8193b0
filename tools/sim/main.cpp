#include <algorithm>

#include "runtime/command_line.h"
#include "tools/sim/control.h"
#include "tools/sim/simulation.h"

int main(int argc, char** argv) {
  using namespace weft;

  CLI::App app{"A simulated InfiniBand fabric, for demos, tests and benchmarks", "weft-sim"};
  app.require_subcommand(1);
  CLI::App& run = *app.add_subcommand("run", "Run a command as if on a host of the fabric");
  run.fallthrough();

  sim::Settings settings;
  auto* const topology =
      run.add_option("--topology", settings.topology_file, "The fabric, as ibnetdiscover prints it")
          ->type_name("FILE");
  auto* const fat_tree =
      run.add_option("--fat-tree", settings.hosts, "Or else a generated fat tree")
          ->type_name("HOSTS")
          ->excludes(topology);
  fat_tree->needs(run.add_option("--radix", settings.radix, "The ports on each of its switches")
                      ->type_name("N")
                      ->needs(fat_tree));
  run.add_option("--from", settings.origin, "The host that the command runs on")->type_name("NODE");
  add_duration_option(run, "--latency", settings.timing.round_trip,
                      "A request's round trip, without the device's own time");
  add_duration_option(run, "--service-time", settings.timing.service,
                      "What a device takes for each request, one at a time");
  add_duration_option(run, "--sm-delay", settings.timing.manager_delay,
                      "How long the subnet manager takes to deal with a changed link");
  run.add_option("--control", settings.control_socket, "Take faults from weft-sim inject here")
      ->type_name("SOCKET");
  run.add_option("--scenario", settings.scenario_file, "The jobs, flows and faults")
      ->type_name("FILE");
  run.add_flag("--report-jobs", settings.report_jobs, "Report the scenario's jobs to weftd");
  add_server_options(run, settings.server.url, settings.server.token_file);
  run.add_option("--stats", settings.statistics_file, "Write what the clients sent, as JSON")
      ->type_name("FILE");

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
  inject.callback([&] {
    if (!app.remaining(true).empty()) throw CLI::ExtrasError(app.remaining(true));
  });

  // CLI11 would split an argument such as [a,b], so it never sees the command.
  char** const dashes = std::find(argv, argv + argc, std::string_view{"--"});
  if (dashes != argv + argc) settings.command.assign(dashes + 1, argv + argc);
  run.footer("End the options with -- and the command, such as: -- ibnetdiscover -p");
  // What is left over is most likely a command that lacks its dashes, so it is judged here.
  app.allow_extras();
  run.callback([&] {
    if (!*topology && !*fat_tree) throw CLI::RequiredError("--topology or --fat-tree");
    if (settings.command.empty()) throw CLI::RequiredError("a command after --");
    if (!app.remaining(true).empty()) throw CLI::ExtrasError(app.remaining(true));
    if (settings.report_jobs && !settings.scenario_file) {
      throw CLI::RequiresError("--report-jobs", "--scenario");
    }
  });
  return run_program(app, static_cast<int>(dashes - argv), argv, [&] {
    if (run) return sim::simulate(settings);
    sim::send_fault(control, words);
    return 0;
  });
}
