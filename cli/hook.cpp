#include "cli/hook.h"

#include <sys/time.h>
#include <unistd.h>

#include <csignal>

#include "collectors/scheduler/hook_event.h"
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

void complain(std::string_view message) {
  std::fputs(fmt::format("weft hook: {}\n", log::one_line(message)).c_str(), stderr);
}

/// Empty if the event could not be written, which is no reason not to send it.
std::optional<wire::Spool> spool_event(const Common& settings, const JobEvent& event) try {
  wire::Spool spool = hook_spool(settings);
  spool.append({event});
  return spool;
} catch (const std::exception& error) {
  complain(error.what());
  return std::nullopt;
}

/// Slurm requeues the job or drains the node if a hook fails or hangs, so whatever happens this
/// process exits with status 0 within two seconds. Trouble goes to standard error.
void run_hook(const Common& settings) noexcept try {
  leave_in_time();
  const wire::Deadline deadline = Clock::now() + kTimeToSend;
  const auto event = scheduler::hook_event(scheduler::own_variable, now());
  if (!event) return;
  auto spool = spool_event(settings, *event);
  wire::HttpClient client{settings.server};
  const wire::Obstacle obstacle =
      spool ? wire::drain(*spool, client, deadline)
            : wire::deliver(client, wire::encode({wire::new_sender_id(), 1, {*event}}), deadline);
  if (obstacle) complain(*obstacle + (spool ? " (kept for the next hook or weft sync)" : ""));
} catch (const std::exception& error) {
  complain(error.what());
}

}  // namespace

wire::Spool hook_spool(const Common& common) {
  return wire::Spool{common.state_directory / "hook-spool"};
}

Command hook_command() {
  return {.name = "hook",
          .summary = "Open or close a job, as a scheduler's prolog or epilog",
          .examples = {"weft hook --server http://monitor:9810 --token-file ingest.token"},
          .run =
              [](const Call& call) {
                run_hook(call);
                return kFine;
              },
          .status_on_failure = 0,
          .takes_fabric = false,
          .takes_json = false};
}

}  // namespace weft::cli
