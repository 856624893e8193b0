// The beginning and the end of the rank and of its communicators, and the upkeep in between.

#include <dlfcn.h>
#include <pthread.h>

#include "collectors/mpi/backend/call.h"
#include "collectors/mpi/backend/communicators.h"
#include "collectors/mpi/backend/environment.h"
#include "collectors/mpi/backend/identity.h"
#include "collectors/mpi/backend/monitoring.h"
#include "collectors/mpi/backend/profile_file.h"
#include "collectors/mpi/backend/variables.h"
#include "collectors/segment/handover.h"

namespace weft::mpi {
namespace {

constexpr Nanoseconds kUpkeepPeriod = 500'000'000;
/// In a large job a variable takes a while to read. The period then grows to this many times that.
constexpr Nanoseconds kPeriodPerUpkeep = 1000;
constexpr Nanoseconds kLongestUpkeepPeriod = 5'000'000'000;
/// For each function in each period.
constexpr std::uint16_t kExactTimings = 2048;

constinit bool has_begun = false;
constinit segment::Handover handover;
constinit std::atomic_flag upkeep_running;

/// Also for a forked child, which is no rank and must not hide its parent's death from weft-node.
void stop_recording() {
  recording = false;
  this_thread.tick = kNoTick;
  handover.close();
}

void schedule_upkeep(Nanoseconds began) {
  const Nanoseconds now = exact_now();
  ledger.mark_alive(now);
  for (auto& timings : exact_timings_left) timings.store(kExactTimings, std::memory_order_relaxed);
  const Nanoseconds period =
      std::clamp((now - began) * kPeriodPerUpkeep, kUpkeepPeriod, kLongestUpkeepPeriod);
  upkeep_due.store(now + period, std::memory_order_relaxed);
}

void start_tools(const segment::Identity& identity, int thread_level) {
  if (std::string_view{environment("WEFT_MPI_VARIABLES")} == "none" ||
      !open_tool_interface(thread_level))
    return;
  open_variables();
  if (identity.rank == 0) record_controls();
  if (monitoring.open(identity.rank, identity.world_size))
    ledger.set_collective_basis(segment::Basis::kMeasured);
}

void start_recording() {
  int rank = 0;
  int size = 0;
  int thread_level = MPI_THREAD_MULTIPLE;
  real.Comm_rank(real.world, &rank);
  real.Comm_size(real.world, &size);
  real.Query_thread(&thread_level);
  set_thread_level(thread_level == MPI_THREAD_MULTIPLE);

  segment::Header header = identify(rank, size, real.version);
  const bool has_job = header.identity.job[0] != '\0';
  if (!has_job) segment::set_text(header.identity.job, "mpi");
  const int segment = has_job || is_set("WEFT_OUTPUT") ? ledger.open(header) : -1;
  if (segment < 0) return;
  ledger.set_collective_basis(segment::Basis::kModelled);
  const int file =
      is_set("WEFT_OUTPUT") ? create_profile_file(environment("WEFT_OUTPUT"), header) : -1;
  const bool has_profile = file >= 0 && ledger.mirror_in(file);
  const char* socket =
      is_set("WEFT_NODE_SOCKET") ? environment("WEFT_NODE_SOCKET") : segment::kDefaultSocket;
  handover.open(segment, has_job ? socket : "");
  // Starting MPI_T takes Open MPI a moment, which is not spent where nobody will read the result.
  if (handover.maintain() || has_profile) start_tools(header.identity, thread_level);
  ::pthread_atfork(nullptr, nullptr, stop_recording);
  ::dlerror();
  ledger.mark_started();
  schedule_upkeep(exact_now());
  recording = true;
}

template <auto kReal, typename... Arguments>
int init(Arguments... arguments) {
  // A library may carry out one form by calling the other.
  if (std::exchange(has_begun, true)) return (real.*kReal)(arguments...);
  monitoring.before_init();
  const int result = (real.*kReal)(arguments...);
  const int callers_errno = errno;
  monitoring.after_init();
  if (result == MPI_SUCCESS) start_recording();
  errno = callers_errno;
  return result;
}

int finalize() {
  if (!recording) return real.Finalize();
  sample_variables();
  monitoring.sample();
  close_variables();
  monitoring.close();
  close_tool_interface();
  ledger.mark_finished();
  handover.maintain();
  // Recording goes on, since libraries communicate from the callbacks that this runs.
  const int result = real.Finalize();
  stop_recording();
  return result;
}

/// For a communicator or a window.
template <Function kFunction, auto kReal, typename Handle>
int free_handle(Handle* handle) {
  const Call call{kFunction};
  if (recording && handle != nullptr) {
    forget(key_of(*handle));
    if constexpr (kFunction == Function::Win_free) unwatch_window(*handle);
  }
  return (real.*kReal)(handle);
}

}  // namespace

void do_upkeep() {
  if (upkeep_running.test_and_set(std::memory_order_acquire)) return;
  const int callers_errno = errno;
  const Nanoseconds began = exact_now();
  sample_variables();
  monitoring.sample();
  schedule_upkeep(began);
  handover.maintain();
  errno = callers_errno;
  upkeep_running.clear(std::memory_order_release);
}

void install_lifetime(Functions& wrappers) {
  wrappers.Init = init<&Functions::Init>;
  wrappers.Init_thread = init<&Functions::Init_thread>;
  wrappers.Finalize = finalize;
  wrappers.Comm_free = free_handle<Function::Comm_free, &Functions::Comm_free>;
  wrappers.Comm_disconnect = free_handle<Function::Comm_disconnect, &Functions::Comm_disconnect>;
  wrappers.Win_free = free_handle<Function::Win_free, &Functions::Win_free>;
}

}  // namespace weft::mpi
