#include "collectors/mpi/backend/call.h"

namespace weft::mpi {

namespace {

constinit segment::ThreadRecord always_in_a_call{.call = Ledger::record_of(Function::Init)};

}  // namespace

bool begin_call(Function function, const void* caller) {
  ThreadState& thread = this_thread;
  if (!recording || real.holds(caller)) return false;
  if (thread.record == nullptr) thread.record = ledger.thread_record();
  if (thread.record == nullptr || thread.record->call != 0) return false;

  const bool may_be_quick = (!threaded || thread.called_init) && !ledger.is_mirrored();
  thread.quick_record = may_be_quick ? thread.record : &always_in_a_call;

  auto& timings = exact_timings_left[std::size_t(function)];
  const std::uint16_t left = timings.load(std::memory_order_relaxed);
  thread.is_timed_exactly = left != 0;
  if (thread.is_timed_exactly) {
    timings.store(left - 1, std::memory_order_relaxed);
    thread.tick = kNoTick;
  }
  const Nanoseconds now = thread.is_timed_exactly ? exact_now() : coarse_now();
  // Such a call ends here too, so that the upkeep is not put off by ticks that fall between calls.
  if (now >= upkeep_due.load(std::memory_order_relaxed)) thread.tick = kNoTick;
  segment::store(thread.record->since_ns, now);
  return true;
}

void end_call(Function function, Payload payload) {
  ThreadState& thread = this_thread;
  const Nanoseconds now = thread.is_timed_exactly ? exact_now() : coarse_now();
  ledger.add_time(function, payload, now - thread.record->since_ns);
  thread.tick = kNoTick;
  if (recording && now >= upkeep_due.load(std::memory_order_relaxed)) do_upkeep();
}

}  // namespace weft::mpi
