#include "tools/sim/simulation.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

#include "runtime/failure.h"
#include "runtime/files.h"
#include "tools/sim/command.h"
#include "tools/sim/job_reporter.h"
#include "tools/sim/scenario_file.h"
#include "tools/sim/server.h"

namespace weft::sim {
namespace {

namespace fs = std::filesystem;

/// The stand-in goes last, because a sanitizer's runtime has to be first.
std::string preload_list() {
  const fs::path programs = fs::read_symlink("/proc/self/exe").parent_path();
  fs::path library = (programs / "../lib" / WEFT_STAND_IN).lexically_normal();
  if (!fs::exists(library)) {
    library = (programs / WEFT_INSTALLED_STAND_IN_FOLDER / WEFT_STAND_IN).lexically_normal();
  }
  if (!fs::exists(library)) {
    throw Failure(library.string() + " is missing", "build or install it along with weft-sim");
  }
  if (library.string().find_first_of(" :") != std::string::npos) {
    // LD_PRELOAD cannot quote these, so name the library by a descriptor that stays open.
    static const FileDescriptor kOpened{open(library.c_str(), O_RDONLY | O_CLOEXEC)};
    library = fmt::format("/proc/{}/fd/{}", getpid(), kOpened.get());
  }
  const char* const existing = std::getenv("LD_PRELOAD");
  return existing && *existing ? existing + (":" + library.string()) : library.string();
}

void write_statistics(const std::string& path, const Statistics& statistics) {
  if (!(std::ofstream{path} << statistics.to_json() << std::flush)) {
    throw Failure("cannot write " + path + ": " + describe_errno(errno),
                  "check the path after --stats");
  }
}

}  // namespace

Scenario load_scenario(const Settings& settings) {
  if (!settings.scenario_file) return {};
  return read_scenario(read_input(*settings.scenario_file, "--scenario"), *settings.scenario_file);
}

int simulate(const Settings& settings) {
  Fabric fabric = build_fabric(settings.fabric);
  Traffic traffic{fabric, load_scenario(settings)};
  CounterBank counters{fabric, traffic};
  FaultSchedule faults{fabric, traffic, counters, settings.timing.manager_delay};
  // Making a client checks the URL and the token, while the command has not yet begun.
  if (settings.report_jobs) wire::HttpClient{settings.server};
  std::optional<ControlSocket> control;
  if (settings.control_socket) control.emplace(*settings.control_socket);
  const auto epoch = Server::Clock::now();
  Server server{fabric, counters, faults, control ? &*control : nullptr, settings.timing, epoch};
  // Once now, so that a bad path is found before the run and not after it.
  if (settings.statistics_file) write_statistics(*settings.statistics_file, server.statistics());

  std::map<std::string, std::string> variables{{"LD_PRELOAD", preload_list()},
                                               {kSocketVariable, server.socket_name()}};
  if (control) variables[kControlVariable] = fs::absolute(*settings.control_socket);
  Command command{settings.command, variables};
  std::optional<JobReporter> reporter;
  if (settings.report_jobs) {
    reporter.emplace(traffic, settings.server, epoch);
    faults.on_change = [&] { reporter->follow(traffic.now(), traffic.lay_out(fabric)); };
  }
  std::optional<int> status;
  while (!status) {
    server.serve_until_readable(command.fd());
    status = command.check();
  }
  if (settings.statistics_file) write_statistics(*settings.statistics_file, server.statistics());
  return *status;
}

}  // namespace weft::sim
