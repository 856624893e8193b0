#include <optional>

#include "collectors/fabric/collector.h"
#include "collectors/fabric/once.h"
#include "collectors/fabric/umad_transport.h"
#include "runtime/command_line.h"
#include "runtime/files.h"
#include "runtime/log.h"
#include "runtime/stop_signal.h"
#include "wire/sender.h"

namespace weft::fabric {
namespace {

using namespace std::chrono_literals;

constexpr const char* kProgram = "weft-collector";

struct Options {
  std::string fabric = "default";
  std::chrono::nanoseconds interval = 1s;
  std::string state_dir;
  std::string adapter;
  std::optional<int> port;
  wire::ServerAddress server;
  bool once = false;
  unsigned sweeps = 1;
  bool json = false;
};

void add_options(CLI::App& app, Options& options) {
  const auto check_name = [](const std::string& name) {
    return is_fabric_name(name) ? "" : fmt::format("a name has {}", kFabricNameRule);
  };
  app.add_option("--fabric", options.fabric, "The name of this subnet in weftd")
      ->type_name("NAME")
      ->check(check_name)
      ->capture_default_str();
  add_duration_option(app, "--interval", options.interval,
                      "From the start of one sweep to the next, 100ms or more", 100ms);
  app.add_option("--state-dir", options.state_dir, "Where batches wait until weftd has them")
      ->type_name("DIR");
  app.add_option("--ca", options.adapter,
                 "The adapter to use, if not the first with an active InfiniBand port")
      ->type_name("NAME");
  app.add_option("--port", options.port, "The adapter's port to use")->type_name("N");
  add_server_options(app, options.server.url, options.server.token_file);

  auto* once = app.add_flag("--once", options.once,
                            "Discover, read the routes, sweep and report; needs no server");
  app.add_option("--sweeps", options.sweeps, "How many sweeps to run, back to back")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str()
      ->needs(once);
  app.add_flag("--json", options.json, "Report in JSON")->needs(once);
}

int run_once(const Options& options) {
  const LocalPort port = choose_local_port(options.adapter, options.port);
  UmadTransport transport{port};
  const Measurement measurement = measure_once(transport, options.sweeps);
  if (options.json) {
    fmt::print("{}", to_json(measurement));
  } else {
    fmt::print("through {}\n{}", log::one_line(to_string(port)), to_summary(measurement));
  }
  return 0;
}

int run_until_stopped(const Options& options) {
  const StopSignal stop;
  const LocalPort port = choose_local_port(options.adapter, options.port);
  UmadTransport transport{port};
  if (options.state_dir.empty()) throw CLI::RequiredError("--state-dir or --once");
  const FileDescriptor claim = claim_state_directory(options.state_dir, kProgram);
  wire::Sender sender{options.server, std::filesystem::path{options.state_dir} / "collector-spool"};

  log::info("watching fabric {} through {}", options.fabric, to_string(port));
  Engine engine{transport};
  Collector collector{engine, options.fabric, options.interval,
                      [&](std::vector<Record> records) { sender.send(std::move(records)); }};
  // Stand-ins for the MAD device cannot be polled together with other descriptors.
  while (!stop.raised()) collector.run_until(engine.now() + 100ms);
  log::info("stopping; requests: {}", to_string(engine.counts()));
  return 0;
}

}  // namespace
}  // namespace weft::fabric

int main(int argc, char** argv) {
  using namespace weft::fabric;
  CLI::App app{"Reads an InfiniBand subnet's topology, routes and port counters for weftd.",
               kProgram};
  Options options;
  add_options(app, options);
  return weft::run_program(app, argc, argv, [&] {
    return options.once ? run_once(options) : run_until_stopped(options);
  });
}
