// One-sided calls. Only the origin knows of them, so it also enters the bytes that it fetches.

#include "collectors/mpi/backend/call.h"
#include "collectors/mpi/backend/communicators.h"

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

}  // namespace

void install_one_sided(Functions& wrappers) {
  WEFT_WRAP_BOTH(counted_quickly, Put, put);
  WEFT_WRAP_BOTH(counted, Rput, put);
  WEFT_WRAP_BOTH(counted_quickly, Get, get);
  WEFT_WRAP_BOTH(counted, Rget, get);
  WEFT_WRAP_BOTH(counted, Accumulate, accumulate);
  WEFT_WRAP_BOTH(counted, Raccumulate, accumulate);
  WEFT_WRAP_BOTH(counted, Get_accumulate, get_accumulate);
  WEFT_WRAP_BOTH(counted, Rget_accumulate, get_accumulate);
  WEFT_WRAP(counted, Fetch_and_op, fetch_and_op);
  WEFT_WRAP(counted, Compare_and_swap, compare_and_swap);
  WEFT_WRAP_BOTH(counted, Win_create, no_payload);
  WEFT_WRAP_BOTH(counted, Win_allocate, no_payload);
  WEFT_WRAP_BOTH(counted, Win_allocate_shared, no_payload);
}

}  // namespace weft::mpi
