#include <sys/resource.h>
#include <sys/utsname.h>

#include "collectors/node/gpu/watch.h"
#include "collectors/node/rank_server.h"
#include "model/naming.h"
#include "runtime/command_line.h"
#include "runtime/configuration.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/log.h"
#include "runtime/reloader.h"
#include "runtime/watchdog.h"
#include "wire/sender.h"

namespace weft::node {
namespace {

using namespace std::chrono_literals;

struct Options {
  std::string socket = segment::kDefaultSocket;
  std::string state_directory;
  std::string host;
  std::chrono::nanoseconds interval = 2s;
  wire::ServerAddress server;
  HostWatch::Settings watch;
  std::string nvml_library = "libnvidia-ml.so.1";
};

std::string own_host_name() {
  utsname system{};
  ::uname(&system);
  return system.nodename;
}

/// Each rank takes a descriptor, and the usual soft limit is 1,024.
void allow_many_files() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

int serve(const Options& options, Configuration& configuration) {
  configuration.apply(configuration.load());
  if (configuration.only_checking()) return configuration.report_check();
  if (options.state_directory.empty()) throw CLI::RequiredError("--state-dir");
  if (options.host.empty()) throw Failure("the host's name is empty", "give --hostname one");
  Reloader reloader{[&] { return configuration.load(); }, {}};
  const StopSignal stop;
  allow_many_files();
  const std::filesystem::path state = options.state_directory;
  // Before any thread starts, because it changes the umask for a moment.
  const RankSocket socket{options.socket};
  const FileDescriptor claim = claim_state_directory(state, "weft-node");
  wire::Sender sender{options.server, state / "spool"};
  const auto ship = [&](std::vector<Record> records) { sender.send(std::move(records)); };
  Launches launches{options.host, ship};
  HostWatch::Settings watch = options.watch;
  watch.node = {options.host, std::filesystem::absolute(options.socket).lexically_normal(),
                host_key(options.host) == host_key(own_host_name())};
  const GpuWatch gpu_watch{options.nvml_library, watch, ship};
  GpuAgents gpus{options.host, ship,
                 [&](const std::string& uuid) { return gpu_watch.number_of(uuid); }};
  HostWatch host{std::move(watch), ship};
  log::info("listening on {} as {}", options.socket, options.host);
  Watchdog watchdog;
  RankServer{socket, launches, gpus, host, options.interval}.run(stop, [&] {
    watchdog.feed();
    reloader.poll();
  });
  return 0;
}

}  // namespace
}  // namespace weft::node

int main(int argc, char** argv) {
  using namespace weft;
  node::Options options{.host = node::own_host_name()};
  CLI::App app{"Reports this host's jobs and adapters to weftd.", "weft-node"};
  app.add_option("--socket", options.socket, "Where ranks connect: their WEFT_NODE_SOCKET")
      ->type_name("PATH")
      ->capture_default_str();
  app.add_option("--state-dir", options.state_directory, "Where reports wait while weftd is away")
      ->type_name("DIR");
  app.add_option("--hostname", options.host, "This host's name, as the scheduler has it")
      ->type_name("NAME")
      ->capture_default_str();
  add_duration_option(app, "--interval", options.interval, "The time between reports of MPI calls",
                      std::chrono::milliseconds{100});
  add_duration_option(app, "--usage-interval", options.watch.interval,
                      "The time between reports of CPU, memory and Lustre",
                      std::chrono::milliseconds{100});
  app.add_option("--proc-dir", options.watch.proc, "The host's /proc")
      ->check(CLI::ExistingDirectory)
      ->capture_default_str();
  app.add_option("--sys-dir", options.watch.sys, "The host's /sys")
      ->check(CLI::ExistingDirectory)
      ->capture_default_str();
  app.add_option("--nvml-library", options.nvml_library, "For GPUs' counters; empty to read none")
      ->type_name("FILE")
      ->capture_default_str();
  add_server_options(app, options.server.url, options.server.token_file);
  Configuration configuration{app, {.section = "node", .prefix = "WEFT_NODE"}};
  return run_program(app, argc, argv, [&] { return node::serve(options, configuration); });
}
