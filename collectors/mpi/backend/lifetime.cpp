// The beginning and the end of the rank and of its communicators, and the upkeep in between.

#include <dlfcn.h>

#include "collectors/mpi/backend/call.h"
#include "collectors/mpi/backend/communicators.h"
#include "collectors/mpi/backend/identity.h"
#include "collectors/mpi/backend/variables.h"
#include "collectors/segment/handover.h"

namespace weft::mpi {
namespace {

constexpr double kUpkeepPeriodNs = 500e6;

constinit segment::Handover handover;
constinit std::atomic_flag upkeep_running;

/// Also for a forked child, which is no rank and must not hide its parent's death from weft-node.
void stop_recording() {
  recording = false;
  handover.close();
}

void start_recording() {
  int rank = 0;
  int size = 0;
  int thread_level = MPI_THREAD_MULTIPLE;
  real.Comm_rank(real.world, &rank);
  real.Comm_size(real.world, &size);
  real.Query_thread(&thread_level);
  threaded = thread_level == MPI_THREAD_MULTIPLE;

  const auto identity = identify(rank, size, real.version);
  const int file = identity ? ledger.open(*identity) : -1;
  if (file < 0) return;
  const char* socket = std::getenv("WEFT_NODE_SOCKET");
  handover.open(file, socket != nullptr && *socket != '\0' ? socket : segment::kDefaultSocket);
  // Starting MPI_T takes Open MPI a moment, which is not spent where nobody is listening.
  if (handover.maintain()) open_variables(thread_level);
  ::pthread_atfork(nullptr, nullptr, stop_recording);
  ::dlerror();
  stopwatch.calibrate();
  recording = true;
}

template <auto kReal, typename... Arguments>
int init(Arguments... arguments) {
  if (recording || inside_mpi) return (real.*kReal)(arguments...);
  inside_mpi = true;
  stopwatch.start();
  const int result = (real.*kReal)(arguments...);
  if (result == MPI_SUCCESS) start_recording();
  inside_mpi = false;
  return result;
}

int finalize() {
  if (!recording) return real.Finalize();
  sample_variables();
  close_variables();
  ledger.mark_finished();
  handover.maintain();
  // Recording goes on, since libraries communicate from the callbacks that this runs.
  const int result = real.Finalize();
  stop_recording();
  return result;
}

template <auto kReal>
int free_communicator(MPI_Comm* comm) {
  if (!recording || comm == nullptr) return (real.*kReal)(comm);
  forget(*comm);
  // Were an attribute's callback counted, it could bring the handle back as it goes.
  const bool was_inside = std::exchange(inside_mpi, true);
  const int result = (real.*kReal)(comm);
  inside_mpi = was_inside;
  return result;
}

}  // namespace

void do_upkeep(Ticks now) {
  if (upkeep_running.test_and_set(std::memory_order_acquire)) return;
  const int callers_errno = errno;
  stopwatch.calibrate();
  upkeep_due.store(now + stopwatch.ticks_in(kUpkeepPeriodNs), std::memory_order_relaxed);
  sample_variables();
  handover.maintain();
  errno = callers_errno;
  upkeep_running.clear(std::memory_order_release);
}

void install_lifetime(Functions& wrappers) {
  wrappers.Init = init<&Functions::Init>;
  wrappers.Init_thread = init<&Functions::Init_thread>;
  wrappers.Finalize = finalize;
  wrappers.Comm_free = free_communicator<&Functions::Comm_free>;
  wrappers.Comm_disconnect = free_communicator<&Functions::Comm_disconnect>;
}

}  // namespace weft::mpi
