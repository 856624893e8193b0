// One-sided calls. Only the origin knows of them, so it also enters the bytes that it fetches.

#include "collectors/mpi/backend/call.h"
#include "collectors/mpi/backend/communicators.h"
#include "collectors/mpi/backend/variables.h"

namespace weft::mpi {
namespace {

/// The payload is what was sent or, if that is nothing, what was fetched.
Payload transfer(MPI_Win window, int target, Bytes sent, Bytes fetched) {
  if (target == MPI_PROC_NULL) return kNoPayload;
  const Communicator* group = describe_window(window);
  const WorldRank peer = group == nullptr ? kNoPeer : group->peers.at(target);
  const Exclusive lock;
  if (sent != 0) ledger.add_traffic(lock, peer, Channel::kPut, sent);
  if (fetched != 0) ledger.add_traffic(lock, peer, Channel::kGet, fetched);
  return sent != 0 ? sent : fetched;
}

Payload put(Buffer, Count count, Type type, int target, MPI_Aint, Count, Type, MPI_Win window) {
  return transfer(window, target, payload(count, type), 0);
}

Payload get(Buffer, Count count, Type type, int target, MPI_Aint, Count, Type, MPI_Win window) {
  return transfer(window, target, 0, payload(count, type));
}

Payload accumulate(Buffer, Count count, Type type, int target, MPI_Aint, Count, Type, MPI_Op,
                   MPI_Win window) {
  return transfer(window, target, payload(count, type), 0);
}

/// With MPI_NO_OP the origin's arguments may hold anything.
Payload get_accumulate(Buffer, Count count, Type type, Buffer, Count result_count, Type result_type,
                       int target, MPI_Aint, Count, Type, MPI_Op operation, MPI_Win window) {
  return transfer(window, target, operation == real.no_op ? 0 : payload(count, type),
                  payload(result_count, result_type));
}

Payload fetch_and_op(Buffer, Buffer, Type type, int target, MPI_Aint, MPI_Op operation,
                     MPI_Win window) {
  return transfer(window, target, operation == real.no_op ? 0 : payload(1, type), payload(1, type));
}

Payload compare_and_swap(Buffer, Buffer, Buffer, Type type, int target, MPI_Aint, MPI_Win window) {
  return transfer(window, target, payload(2, type), payload(1, type));
}

/// The window is the last argument.
template <Function kFunction, auto kReal, auto kAccount, typename... Arguments>
int make_window(Arguments... arguments) {
  const Call call{kFunction};
  const int result = (real.*kReal)(arguments...);
  if (call.accepted(result))
    kAccount(*std::get<sizeof...(Arguments) - 1>(std::tuple{arguments...}));
  return result;
}

}  // namespace

void install_one_sided(Functions& wrappers) {
  WEFT_WRAP_BOTH(quick, Put, kAccounted<put>);
  WEFT_WRAP_BOTH(counted, Rput, put);
  WEFT_WRAP_BOTH(quick, Get, kAccounted<get>);
  WEFT_WRAP_BOTH(counted, Rget, get);
  WEFT_WRAP_BOTH(counted, Accumulate, accumulate);
  WEFT_WRAP_BOTH(counted, Raccumulate, accumulate);
  WEFT_WRAP_BOTH(counted, Get_accumulate, get_accumulate);
  WEFT_WRAP_BOTH(counted, Rget_accumulate, get_accumulate);
  WEFT_WRAP(counted, Fetch_and_op, fetch_and_op);
  WEFT_WRAP(counted, Compare_and_swap, compare_and_swap);
  WEFT_WRAP_BOTH(make_window, Win_create, watch_window);
  WEFT_WRAP_BOTH(make_window, Win_allocate, watch_window);
  WEFT_WRAP_BOTH(make_window, Win_allocate_shared, watch_window);
  WEFT_WRAP(make_window, Win_create_dynamic, watch_window);
}

}  // namespace weft::mpi
