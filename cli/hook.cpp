#include "cli/hook.h"

#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "cli/command.h"
#include "collectors/scheduler/slurm_hook.h"
#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/log.h"
#include "wire/codec.h"
#include "wire/delivery.h"

namespace weft::cli {
namespace {

using namespace std::chrono_literals;
using Clock = wire::Deadline::clock;

constexpr auto kTimeToSend = 1200ms;

/// For what no timeout covers, such as a hung file system.
void leave_in_time() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGALRM, [](int) { ::_exit(0); });
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  ::sigprocmask(SIG_UNBLOCK, &alarm, nullptr);
  const itimerval deadline{.it_interval = {}, .it_value = {.tv_sec = 1, .tv_usec = 700'000}};
  ::setitimer(ITIMER_REAL, &deadline, nullptr);
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

wire::Spool open_spool(const HookSettings& settings) {
  return wire::Spool{settings.state_directory / "hook-spool"};
}

void complain(std::string_view message) {
  std::fputs(fmt::format("weft hook: {}\n", log::one_line(message)).c_str(), stderr);
}

/// Empty if the event could not be written, which is no reason not to send it.
std::optional<wire::Spool> spool_event(const HookSettings& settings, const JobEvent& event) try {
  wire::Spool spool = open_spool(settings);
  spool.append({event});
  return spool;
} catch (const std::exception& error) {
  complain(error.what());
  return std::nullopt;
}

}  // namespace

void run_hook(const HookSettings& settings) noexcept try {
  leave_in_time();
  const wire::Deadline deadline = Clock::now() + kTimeToSend;
  const JobEvent event = scheduler::slurm_hook_event(variable, now());
  auto spool = spool_event(settings, event);
  wire::HttpClient client{settings.server};
  const wire::Obstacle obstacle =
      spool ? wire::drain(*spool, client, deadline)
            : wire::deliver(client, wire::encode({wire::new_sender_id(), 1, {event}}), deadline);
  if (obstacle) complain(*obstacle + (spool ? " (kept for the next hook or weft sync)" : ""));
} catch (const std::exception& error) {
  complain(error.what());
}

void run_sync(const HookSettings& settings) {
  wire::HttpClient client{settings.server};
  wire::Spool spool = open_spool(settings);
  const std::size_t waiting = spool.size();
  if (const auto obstacle = wire::drain(spool, client, Clock::now() + 5min)) {
    throw std::runtime_error(
        fmt::format("{} ({} of {} events stay in the spool)", *obstacle, spool.size(), waiting));
  }
  fmt::print("sent {} spooled event{}\n", waiting, waiting == 1 ? "" : "s");
}

Command hook_command() {
  return {.name = "hook",
          .summary = "Open or close a job, as Slurm's prolog or epilog",
          .examples = {"weft hook --server http://monitor:9810 --token-file ingest.token"},
          .run =
              [](const Call& call) {
                run_hook({call.server, call.state_directory});
                return kFine;
              },
          .status_on_failure = 0,
          .takes_fabric = false,
          .takes_json = false};
}

Command sync_command() {
  return {.name = "sync",
          .summary = "Send what the hooks have spooled",
          .examples = {"weft sync"},
          .run =
              [](const Call& call) {
                run_sync({call.server, call.state_directory});
                return kFine;
              },
          .takes_fabric = false,
          .takes_json = false};
}

}  // namespace weft::cli
