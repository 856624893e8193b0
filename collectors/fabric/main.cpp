#include <optional>

#include "collectors/fabric/collector.h"
#include "collectors/fabric/once.h"
#include "collectors/fabric/outbox.h"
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
  Limits limits;
  std::chrono::nanoseconds timeout = limits.timeout;
  KeyFiles key_files;
  unsigned service_level = 0;
  std::optional<unsigned> partition_key;
  bool reset_saturated = false;
  bool once = false;
  unsigned sweeps = 1;
  bool json = false;
};

void add_load_options(CLI::App& app, Options& options) {
  const auto add = [&](const char* name, unsigned& value, unsigned most, const char* help) {
    return app.add_option(name, value, help)
        ->type_name("N")
        ->check(CLI::Range(1U, most).description(""));
  };
  Limits& limits = options.limits;
  add("--max-counter-requests", limits.counter_requests, 1024, "The most in flight at once")
      ->capture_default_str();
  add("--max-smps", limits.smps, 256, "The most in flight at once")->capture_default_str();
  add("--max-per-device", limits.per_device, 64, "The most of either kind in flight to one device")
      ->capture_default_str();
  add("--max-rate", limits.per_second, 100'000'000, "A ceiling on requests a second");
  add_duration_option(app, "--timeout", options.timeout,
                      "For the first of three attempts; it doubles with each", 1ms);
}

void add_access_options(CLI::App& app, Options& options) {
  app.add_option("--m-key-file", options.key_files.shared, "Holds the subnet's M_Key")
      ->type_name("FILE");
  app.add_option("--guid2mkey", options.key_files.guid2mkey, "OpenSM's file of each port's M_Key")
      ->type_name("FILE");
  app.add_option("--service-level", options.service_level, "For counter requests, 0 to 15")
      ->type_name("N")
      ->check(CLI::Range(0, 15).description(""))
      ->capture_default_str();
  app.add_option("--pkey", options.partition_key,
                 "The partition for counter requests, if not the port's first")
      ->type_name("KEY")
      ->check(CLI::Range(1, 0xffff).description(""));
}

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
  add_load_options(app, options);
  add_access_options(app, options);

  auto* once = app.add_flag("--once", options.once,
                            "Discover, read the routes, sweep and report; needs no server");
  app.add_option("--sweeps", options.sweeps, "How many sweeps to run, back to back")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str()
      ->needs(once);
  app.add_flag("--json", options.json, "Report in JSON")->needs(once);
  app.add_flag("--reset-saturated", options.reset_saturated,
               "Clear an older device's counter as it nears its maximum, and keep the total")
      ->excludes(once);
}

int run_once(const Options& options, Engine& engine, const LocalPort& port) {
  const Measurement measurement = measure_once(engine, options.sweeps);
  if (options.json) {
    fmt::print("{}", to_json(measurement));
  } else {
    fmt::print("through {}\n{}", log::one_line(to_string(port)), to_summary(measurement));
  }
  return 0;
}

int run_until_stopped(const Options& options, Engine& engine, const LocalPort& port,
                      const StopSignal& stop) {
  if (options.state_dir.empty()) throw CLI::RequiredError("--state-dir or --once");
  const FileDescriptor claim = claim_state_directory(options.state_dir, kProgram);
  const std::filesystem::path state{options.state_dir};
  wire::Sender sender{options.server, state / "collector-spool"};
  Outbox outbox{sender};
  // Totals go on without --reset-saturated too, or they would fall now and leap with it later.
  Totals totals{state / "cleared-counters"};

  log::info("watching fabric {} through {}", options.fabric, to_string(port));
  Collector collector{engine,
                      {options.fabric, options.interval, &totals, options.reset_saturated},
                      [&](std::vector<Record> records) { outbox.post(std::move(records)); }};
  // Stand-ins for the MAD device cannot be polled together with other descriptors.
  while (!stop.raised()) {
    collector.run_until(engine.now() + 100ms);
    engine.keys().refresh();
  }
  log::info("stopping; requests: {}", to_string(engine.counts()));
  return 0;
}

int run(const Options& options) {
  std::optional<StopSignal> stop;
  if (!options.once) stop.emplace();  // Before a library can start a thread.
  Keyring keys{options.key_files};
  const Attachment attachment = choose_local_port(options.adapter, options.port);
  const auto partition = options.partition_key;
  UmadTransport transport{attachment, partition ? attachment.partition_index(*partition) : 0};
  Limits limits = options.limits;
  limits.timeout = std::chrono::ceil<Milliseconds>(options.timeout);
  Engine engine{transport,
                limits,
                {std::move(keys), attachment.port_guid, std::uint8_t(options.service_level)}};
  return stop ? run_until_stopped(options, engine, attachment.counters, *stop)
              : run_once(options, engine, attachment.counters);
}

}  // namespace
}  // namespace weft::fabric

int main(int argc, char** argv) {
  using namespace weft::fabric;
  CLI::App app{"Reads an InfiniBand subnet's topology, routes and port counters for weftd.",
               kProgram};
  Options options;
  add_options(app, options);
  return weft::run_program(app, argc, argv, [&] { return run(options); });
}
