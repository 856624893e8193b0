#pragma once

#include <tuple>
#include <utility>

#include "collectors/mpi/backend/ledger.h"
#include "collectors/mpi/backend/payload.h"

// What every wrapper is made of.

namespace weft::mpi {

/// True from MPI_Init to MPI_Finalize, if there is a segment.
inline constinit bool recording = false;

/// The agent has no thread, so its periodic work is done by the first call to end after this.
inline constinit std::atomic<Nanoseconds> upkeep_due = 0;
void do_upkeep();

/// By function: how many more calls are timed exactly before the next upkeep. See clock.h.
inline constinit std::array<std::atomic<std::uint16_t>, kFunctionNames.size()> exact_timings_left{};

/// Whether the thread's record has the time already. If so, the thread has a record.
inline bool needs_no_clock(Function function) {
  if (kernel_tick() != this_thread.tick) [[unlikely]]
    return false;
  return exact_timings_left[std::size_t(function)].load(std::memory_order_relaxed) == 0;
}

/// These read a clock. False if the call is not to be counted.
[[gnu::noinline, gnu::cold]] bool begin_call(Function function, const void* caller);
[[gnu::noinline, gnu::cold]] void end_call(Function function, Payload payload);

/// Times one call and enters it in the ledger, unless the library made it on its own behalf, as it
/// does inside MPI-IO. It must live in the wrapper's own frame, to see who called.
template <Lock Held>
class BasicCall {
 public:
  using Exclusive = Held;

  [[gnu::always_inline]] explicit BasicCall(Function function) : function_(function) {
    if constexpr (std::same_as<Held, QuickExclusive>) {
      record_ = this_thread.quick_record;
    } else {
      const void* caller = __builtin_return_address(0);
      is_counted_ =
          (needs_no_clock(function) && this_thread.record->call == 0 && !real.holds(caller)) ||
          begin_call(function, caller);
      record_ = this_thread.record;
    }
    if (is_counted_) [[likely]]
      segment::store(record_->call, Ledger::record_of(function));
  }

  [[gnu::always_inline]] ~BasicCall() {
    if (!is_counted_) [[unlikely]]
      return;
    segment::store(record_->call, segment::Offset{0});
    if (!is_entered_ && payload_ == kNoPayload) enter(Held{});
    if (!is_entered_) enter(Held{}, payload_);
    if (kernel_tick() != this_thread.tick) [[unlikely]]
      end_call(function_, payload_);
  }

  BasicCall(const BasicCall&) = delete;
  BasicCall& operator=(const BasicCall&) = delete;

  bool is_counted() const { return is_counted_; }
  /// Arguments are looked at only after the library has accepted them, so that a bad one fails
  /// just as it would without the agent.
  bool accepted(int result) const { return is_counted_ && result == MPI_SUCCESS; }
  /// Not for a call whose payload moves later: see Ledger::add_late.
  void set_payload(Payload payload) { payload_ = payload; }

  // Instead of that, for a wrapper that holds the lock anyway.
  void enter(const Held& lock) {
    ledger.add_call(lock, function_);
    is_entered_ = true;
  }
  void enter(const Held& lock, Bytes bytes) {
    ledger.add_call(lock, function_, bytes);
    payload_ = bytes;
    is_entered_ = true;
  }

 private:
  Function function_;
  segment::ThreadRecord* record_;
  bool is_counted_ = true;
  bool is_entered_ = false;
  Payload payload_ = kNoPayload;
};

using Call = BasicCall<Exclusive>;
/// The usual case in a busy program, in fewer instructions: the call is counted and needs no
/// clock, no profile mirrors the segment, and the thread needs no mutex. quick() makes these.
using QuickCall = BasicCall<QuickExclusive>;

template <Function kFunction, auto kReal, auto kBody, typename... Arguments>
[[gnu::noinline]] int in_any_case(Arguments... arguments) {
  Call call{kFunction};
  return kBody(call, real.*kReal, arguments...);
}

/// The wrapper for a function that may take only nanoseconds. kBody gets a call of either kind, the
/// library's function and the arguments, and returns the result.
template <Function kFunction, auto kReal, auto kBody, typename... Arguments>
[[gnu::flatten]] int quick(Arguments... arguments) {
  if (real.holds(__builtin_return_address(0))) [[unlikely]]
    return (real.*kReal)(arguments...);
  if (needs_no_clock(kFunction) && this_thread.quick_record->call == 0) [[likely]] {
    QuickCall call{kFunction};
    return kBody(call, real.*kReal, arguments...);
  }
  return in_any_case<kFunction, kReal, kBody>(arguments...);
}

/// The type of lock for the call that a body was given.
template <typename AnyCall>
using ExclusiveIn = typename std::remove_cvref_t<AnyCall>::Exclusive;

/// Calls `account` with as many of the arguments as it takes, from the first on, so that one serves
/// the blocking, non-blocking and large-count forms.
template <auto kAccount, typename... Arguments>
Payload with_leading(Arguments... arguments) {
  constexpr std::size_t kWanted = []<typename... Wanted>(Payload (*)(Wanted...)) {
    return sizeof...(Wanted);
  }(kAccount);
  const std::tuple all{arguments...};
  return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    return kAccount(std::get<kIndex>(all)...);
  }(std::make_index_sequence<kWanted>{});
}

/// The wrapper for a function whose arguments pass through untouched. kAccount enters the traffic,
/// and returns the call's payload if it has one.
template <Function kFunction, auto kReal, auto kAccount, typename... Arguments>
int counted(Arguments... arguments) {
  Call call{kFunction};
  const int result = (real.*kReal)(arguments...);
  if (call.accepted(result)) call.set_payload(with_leading<kAccount>(arguments...));
  return result;
}

/// The same through quick().
template <auto kAccount>
constexpr auto kAccounted = [](auto& call, const auto& function, auto... arguments) {
  const int result = function(arguments...);
  if (call.accepted(result)) call.set_payload(with_leading<kAccount>(arguments...));
  return result;
};

/// The wrapper for a function whose last argument is a status, which kAccount gets too, even if
/// the caller ignores it.
template <Function kFunction, auto kReal, auto kAccount, typename... Arguments>
int counted_by_status(Arguments... arguments) {
  Call call{kFunction};
  std::tuple all{arguments...};
  MPI_Status*& status = std::get<sizeof...(Arguments) - 1>(all);
  MPI_Status own{};
  if (status == MPI_STATUS_IGNORE) status = &own;
  const int result = std::apply(real.*kReal, all);
  if (call.accepted(result)) call.set_payload(with_leading<kAccount>(status, arguments...));
  return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define WEFT_WRAP(wrapper, name, account) \
  wrappers.name = wrapper<Function::name, &Functions::name, account>
/// The function and its large-count form.
#define WEFT_WRAP_BOTH(wrapper, name, account)                                               \
  WEFT_IF_LARGE(wrappers.name##_c = wrapper<Function::name, &Functions::name##_c, account>;) \
  WEFT_WRAP(wrapper, name, account)
// NOLINTEND(bugprone-macro-parentheses)

inline Payload no_payload() { return kNoPayload; }

// Each file of wrappers fills in its own.
void install_lifetime(Functions& wrappers);
void install_point_to_point(Functions& wrappers);
void install_requests(Functions& wrappers);
void install_collectives(Functions& wrappers);
void install_one_sided(Functions& wrappers);
void install_files(Functions& wrappers);

}  // namespace weft::mpi
