#include <optional>

#include "collectors/fabric/collector.h"
#include "collectors/fabric/once.h"
#include "collectors/fabric/outbox.h"
#include "collectors/fabric/umad_transport.h"
#include "runtime/command_line.h"
#include "runtime/configuration.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/log.h"
#include "runtime/reloader.h"
#include "runtime/stop_signal.h"
#include "runtime/watchdog.h"
#include "wire/lease.h"
#include "wire/sender.h"

namespace weft::fabric {
namespace {

using namespace std::chrono_literals;

constexpr const char* kProgram = "weft-collector";
constexpr auto kShortestInterval = 100ms;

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
  bool standby = false;
  std::chrono::nanoseconds take_over_after = 10s;
  bool once = false;
  unsigned sweeps = 1;
  bool json = false;
};

std::chrono::nanoseconds interval_from(const Settings& settings) {
  const auto interval = settings.duration("interval", kShortestInterval);
  return interval ? *interval : Options{}.interval;
}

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
                      "From the start of one sweep to the next, 100ms or more", kShortestInterval);
  app.add_option("--state-dir", options.state_dir, "Where batches wait until weftd has them")
      ->type_name("DIR");
  app.add_option("--ca", options.adapter,
                 "The adapter to use, if not the first with an active InfiniBand port")
      ->type_name("NAME");
  app.add_option("--port", options.port, "The adapter's port to use")->type_name("N");
  add_server_options(app, options.server.url, options.server.token_file);
  add_load_options(app, options);
  add_access_options(app, options);
  app.add_flag("--reset-saturated", options.reset_saturated,
               "Clear an older device's counter as it nears its maximum, and keep the total");
  app.add_flag("--standby", options.standby,
               "Sweep only while the fabric's usual collector does not");
  add_duration_option(app, "--take-over-after", options.take_over_after,
                      "How long a standby lets the fabric go unswept", 2s);
}

void add_once_options(CLI::App& app, Options& options) {
  auto* once = app.add_flag("--once", options.once,
                            "Discover, read the routes, sweep and report; needs no server");
  app.add_option("--sweeps", options.sweeps, "How many sweeps to run, back to back")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str()
      ->needs(once);
  app.add_flag("--json", options.json, "Report in JSON")->needs(once);
  once->excludes("--reset-saturated")->excludes("--standby");
}

/// The open MAD device, and the requests in flight on it.
struct Access {
  Access(const Options& options, Keyring keys)
      : attachment(choose_local_port(options.adapter, options.port)),
        transport(attachment,
                  options.partition_key ? attachment.partition_index(*options.partition_key) : 0),
        engine(transport, limits_of(options),
               {std::move(keys), attachment.port_guid, std::uint8_t(options.service_level)}) {}
  explicit Access(const Options& options) : Access(options, Keyring{options.key_files}) {}

  static Limits limits_of(const Options& options) {
    Limits limits = options.limits;
    limits.timeout = std::chrono::ceil<Milliseconds>(options.timeout);
    return limits;
  }

  Attachment attachment;
  UmadTransport transport;
  Engine engine;
};

int run_once(const Options& options) {
  Access access{options};
  const Measurement measurement = measure_once(access.engine, options.sweeps);
  if (options.json) {
    fmt::print("{}", to_json(measurement));
  } else {
    fmt::print("through {}\n{}", log::one_line(to_string(access.attachment.counters)),
               to_summary(measurement));
  }
  return 0;
}

/// Sweeps for as long as `go_on` says so, at whatever interval `options` has by then.
void collect(const Options& options, Access& access, Outbox& outbox, Totals& totals,
             const std::function<bool()>& go_on) {
  log::info("watching fabric {} through {}", options.fabric, to_string(access.attachment.counters));
  Engine& engine = access.engine;
  Collector collector{engine,
                      {options.fabric, options.interval, &totals, options.reset_saturated},
                      [&](std::vector<Record> records) { outbox.post(std::move(records)); }};
  // Stand-ins for the MAD device cannot be polled together with other descriptors.
  while (go_on()) {
    collector.set_interval(options.interval);
    collector.run_until(engine.now() + 100ms);
    engine.keys().refresh();
  }
  log::info("stopping; requests: {}", to_string(engine.counts()));
}

int run_until_stopped(Options options, Reloader& reloader) {
  const StopSignal stop;  // Before a library can start a thread.
  std::optional<Access> access{options};
  if (options.state_dir.empty()) throw CLI::RequiredError("--state-dir or --once");
  const FileDescriptor claim = claim_state_directory(options.state_dir, kProgram);
  const std::filesystem::path state{options.state_dir};
  wire::Sender sender{options.server, state / "collector-spool"};
  Outbox outbox{sender};
  // Totals go on without --reset-saturated too, or they would fall now and leap with it later.
  Totals totals{state / "cleared-counters"};

  reloader.add([&](const Settings& fresh) { options.interval = interval_from(fresh); });
  Watchdog watchdog;
  const auto go_on = [&] {
    watchdog.feed();
    reloader.poll();
    return !stop.raised();
  };
  if (!options.standby) {
    collect(options, *access, outbox, totals, go_on);
    return 0;
  }

  const wire::Lease lease{options.server, options.fabric, sender.id(),
                          std::chrono::ceil<Milliseconds>(options.take_over_after)};
  while (go_on()) {
    log::info("standing by for fabric {}", options.fabric);
    while (go_on() && !lease.held()) stop.wait_for(100ms);
    if (stop.raised()) break;
    // Afresh, so that no reply from the last term is taken for one of this.
    access.emplace(options);
    collect(options, *access, outbox, totals, [&] { return go_on() && lease.held(); });
  }
  return 0;
}

int run(Options& options, Configuration& configuration) {
  configuration.apply(configuration.load());
  if (options.standby && options.reset_saturated) {
    throw Failure("a standby cannot reset counters, as the totals are kept on the collector's host",
                  "leave out reset_saturated, on both");
  }
  if (configuration.only_checking()) {
    const Keyring readable{options.key_files};
    return configuration.report_check();
  }
  if (options.once) return run_once(options);
  const auto load_checked = [&] {
    Settings settings = configuration.load();
    interval_from(settings);
    return settings;
  };
  Reloader reloader{load_checked, {"interval"}};
  return run_until_stopped(options, reloader);
}

}  // namespace
}  // namespace weft::fabric

int main(int argc, char** argv) {
  using namespace weft::fabric;
  CLI::App app{"Reads an InfiniBand subnet's topology, routes and port counters for weftd.",
               kProgram};
  Options options;
  add_options(app, options);
  weft::Configuration configuration{
      app, {.section = "collector", .prefix = "WEFT_COLLECTOR", .instance = "fabric"}};
  add_once_options(app, options);
  return weft::run_program(app, argc, argv, [&] { return run(options, configuration); });
}
