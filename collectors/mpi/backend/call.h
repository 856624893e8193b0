#pragma once

#include <atomic>
#include <tuple>
#include <utility>

#include "collectors/mpi/backend/ledger.h"
#include "collectors/mpi/backend/stopwatch.h"

// What every wrapper is made of.

namespace weft::mpi {

/// True from MPI_Init to MPI_Finalize, if there is a segment.
inline constinit bool recording = false;
[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool inside_mpi = false;
inline constinit Stopwatch stopwatch;

/// The agent has no thread, so its periodic work is done by the first call to end after this.
inline constinit std::atomic<Ticks> upkeep_due = 0;
void do_upkeep(Ticks now);

/// Times one call and enters it in the ledger, unless the library made it on its own behalf, as it
/// does inside MPI-IO. It must live in the wrapper's own frame, to see who called.
class Call {
 public:
  [[gnu::always_inline]] explicit Call(Function function)
      : function_(function),
        is_counted_(recording && !inside_mpi && !real.holds(__builtin_return_address(0))) {
    if (!is_counted_) return;
    inside_mpi = true;
    start_ = ticks();
  }

  [[gnu::always_inline]] ~Call() {
    if (!is_counted_) return;
    const Ticks end = ticks();
    ledger.add_call(function_, bytes_, stopwatch.nanoseconds(end - start_));
    if (end >= upkeep_due.load(std::memory_order_relaxed)) do_upkeep(end);
    inside_mpi = false;
  }

  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  bool is_counted() const { return is_counted_; }
  /// Arguments are looked at only after the library has accepted them, so that a bad one fails
  /// just as it would without the agent.
  bool accepted(int result) const { return is_counted_ && result == MPI_SUCCESS; }
  void set_bytes(std::uint64_t bytes) { bytes_ = bytes; }

 private:
  Function function_;
  bool is_counted_;
  Ticks start_ = 0;
  std::uint64_t bytes_ = 0;
};

template <typename... Wanted, typename... Arguments>
std::uint64_t with_leading(std::uint64_t (*account)(Wanted...), Arguments... arguments) {
  const std::tuple all{arguments...};
  return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    return account(std::get<kIndex>(all)...);
  }(std::index_sequence_for<Wanted...>{});
}

/// The wrapper for a function whose arguments pass through untouched. kAccount takes as many of
/// them as it needs, from the first on, so one serves both the blocking and the non-blocking
/// form. It enters the traffic, and returns the call's bytes.
template <Function kFunction, auto kReal, auto kAccount, typename... Arguments>
[[gnu::flatten]] int counted(Arguments... arguments) {
  Call call{kFunction};
  const int result = (real.*kReal)(arguments...);
  if (call.accepted(result)) call.set_bytes(with_leading(kAccount, arguments...));
  return result;
}

#define WEFT_COUNTED(name, account) \
  wrappers.name = counted<Function::name, &Functions::name, account>

inline std::uint64_t no_payload() { return 0; }

// Each file of wrappers fills in its own.
void install_lifetime(Functions& wrappers);
void install_point_to_point(Functions& wrappers);
void install_requests(Functions& wrappers);
void install_collectives(Functions& wrappers);

}  // namespace weft::mpi
