// Sends and receives. Each function here accounts for the calls that begin with its parameters.

#include "collectors/mpi/backend/communicators.h"
#include "collectors/mpi/backend/completion.h"
#include "collectors/mpi/backend/monitoring.h"
#include "collectors/mpi/backend/persistent.h"

namespace weft::mpi {
namespace {

Payload send(Buffer, Count count, Type type, int destination, int /*tag*/, MPI_Comm comm) {
  if (destination == MPI_PROC_NULL) return kNoPayload;
  const Bytes bytes = payload(count, type);
  const WorldRank peer = world_rank(comm, destination);
  const Exclusive lock;
  ledger.add_traffic(lock, peer, Channel::kPointToPoint, bytes);
  monitoring.explain(lock, peer, bytes);
  return bytes;
}

Payload sendrecv(Buffer from, Count count, Type type, int destination, int tag, Buffer, Count, Type,
                 int, int, MPI_Comm comm) {
  return send(from, count, type, destination, tag, comm);
}

Payload sendrecv_replace(Buffer from, Count count, Type type, int destination, int tag, int, int,
                         MPI_Comm comm) {
  return send(from, count, type, destination, tag, comm);
}

Payload receive(MPI_Status* status) { return arrived(*status); }

template <Function kFunction>
Payload post_receive(Buffer, Count, Type, int source, int /*tag*/, MPI_Comm, MPI_Request* request) {
  return source == MPI_PROC_NULL ? kNoPayload : await(*request, {kFunction});
}

Payload imrecv(Buffer, Count, Type, MPI_Message*, MPI_Request* request) {
  return await(*request, {Function::Imrecv});
}

template <Function kFunction>
Payload send_init(Buffer, Count count, Type type, int destination, int /*tag*/, MPI_Comm comm,
                  MPI_Request* request) {
  if (destination == MPI_PROC_NULL) return kNoPayload;
  Plan plan{kFunction, payload(count, type)};
  plan.add(ledger.peer_tally(world_rank(comm, destination), Channel::kPointToPoint), plan.payload);
  keep_plan(*request, plan);
  return kNoPayload;
}

Payload psend_init(Buffer from, int partitions, Count count, Type type, int destination, int tag,
                   MPI_Comm comm, MPI_Info, MPI_Request* request) {
  return send_init<Function::Psend_init>(from, partitions * count, type, destination, tag, comm,
                                         request);
}

/// A partitioned receive always gets just what it has room for.
Payload precv_init(Buffer, int partitions, Count count, Type type, int source, int /*tag*/,
                   MPI_Comm, MPI_Info, MPI_Request* request) {
  if (source != MPI_PROC_NULL)
    keep_plan(*request, {Function::Precv_init, payload(partitions * count, type)});
  return kNoPayload;
}

}  // namespace

void install_point_to_point(Functions& wrappers) {
#define WEFT_SEND_MODE(blocking, immediate)         \
  WEFT_WRAP_BOTH(counted_quickly, blocking, send);  \
  WEFT_WRAP_BOTH(counted_quickly, immediate, send); \
  WEFT_WRAP_BOTH(counted, blocking##_init, send_init<Function::blocking##_init>)
  WEFT_SEND_MODE(Send, Isend);
  WEFT_SEND_MODE(Bsend, Ibsend);
  WEFT_SEND_MODE(Rsend, Irsend);
  WEFT_SEND_MODE(Ssend, Issend);
#undef WEFT_SEND_MODE
  WEFT_WRAP_BOTH(counted_quickly, Sendrecv, sendrecv);
  WEFT_WRAP_BOTH(counted, Isendrecv, sendrecv);
  WEFT_WRAP_BOTH(counted_quickly, Sendrecv_replace, sendrecv_replace);
  WEFT_WRAP_BOTH(counted, Isendrecv_replace, sendrecv_replace);
  WEFT_WRAP_BOTH(counted_by_status, Recv, receive);
  WEFT_WRAP_BOTH(counted_by_status, Mrecv, receive);
  WEFT_WRAP_BOTH(counted_quickly, Irecv, post_receive<Function::Irecv>);
  WEFT_WRAP_BOTH(counted_quickly, Imrecv, imrecv);
  WEFT_WRAP_BOTH(counted, Recv_init, post_receive<Function::Recv_init>);
  WEFT_WRAP(counted, Psend_init, psend_init);
  WEFT_WRAP(counted, Precv_init, precv_init);
}

}  // namespace weft::mpi
