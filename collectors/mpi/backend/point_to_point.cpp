// Sends and receives. Each function here accounts for the calls that begin with its parameters.

#include "collectors/mpi/backend/communicators.h"
#include "collectors/mpi/backend/completion.h"
#include "collectors/mpi/backend/monitoring.h"
#include "collectors/mpi/backend/persistent.h"
#include "collectors/mpi/backend/shortcuts.h"

namespace weft::mpi {
namespace {

[[gnu::noinline]] Payload send(Buffer, Count count, Type type, int destination, int /*tag*/,
                               MPI_Comm comm) {
  if (destination == MPI_PROC_NULL) return kNoPayload;
  const Bytes bytes = payload(count, type);
  const WorldRank peer = world_rank(comm, destination);
  segment::Tally* tally = ledger.peer_tally(peer, Channel::kPointToPoint);
  const auto type_size = static_cast<std::uint32_t>(type_sizes.remembered(type));
  const Exclusive lock;
  monitoring.explain(lock, peer, bytes);
  if (tally == nullptr) return bytes;
  ledger.add_to(lock, *tally, bytes);
  if (type_size != 0 && !monitoring.is_open())
    shortcuts.keep({comm, type, destination, type_size, tally});
  return bytes;
}

template <Function kFunction, auto kReal, auto kAccount, typename Items, typename... Rest>
[[gnu::flatten]] int send_by_shortcut(Buffer from, Items count, Type type, int destination, int tag,
                                      MPI_Comm comm, Rest... rest) {
  Call call{kFunction};
  const int result = (real.*kReal)(from, count, type, destination, tag, comm, rest...);
  if (!call.accepted(result)) [[unlikely]]
    return result;
  {
    const Exclusive lock;
    if (const auto* shortcut = shortcuts.find(comm, type, destination)) [[likely]] {
      const Bytes bytes = Bytes(count) * shortcut->type_size;
      ledger.add_to(lock, *shortcut->peer, bytes);
      call.enter(lock, bytes);
      return result;
    }
  }
  call.set_payload(kAccount(nullptr, count, type, destination, 0, comm));
  return result;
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

/// The same with one lock for both entries.
template <Function kFunction, auto kReal, auto kAccount, typename Items>
[[gnu::flatten]] int irecv(void* into, Items count, Type type, int source, int tag, MPI_Comm comm,
                           MPI_Request* request) {
  Call call{kFunction};
  const int result = (real.*kReal)(into, count, type, source, tag, comm, request);
  if (!call.accepted(result) || source == MPI_PROC_NULL) [[unlikely]]
    return result;
  const Exclusive lock;
  receives.put(key_of(*request), {kFunction});
  call.enter(lock, kNoPayload);
  return result;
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
#define WEFT_SEND_MODE(blocking, immediate)          \
  WEFT_WRAP_BOTH(send_by_shortcut, blocking, send);  \
  WEFT_WRAP_BOTH(send_by_shortcut, immediate, send); \
  WEFT_WRAP_BOTH(counted, blocking##_init, send_init<Function::blocking##_init>)
  WEFT_SEND_MODE(Send, Isend);
  WEFT_SEND_MODE(Bsend, Ibsend);
  WEFT_SEND_MODE(Rsend, Irsend);
  WEFT_SEND_MODE(Ssend, Issend);
#undef WEFT_SEND_MODE
  WEFT_WRAP_BOTH(counted_quickly, Sendrecv, sendrecv);
  WEFT_WRAP_BOTH(counted, Isendrecv, sendrecv);
  WEFT_WRAP_BOTH(counted, Sendrecv_replace, sendrecv_replace);
  WEFT_WRAP_BOTH(counted, Isendrecv_replace, sendrecv_replace);
  WEFT_WRAP_BOTH(counted_by_status, Recv, receive);
  WEFT_WRAP_BOTH(counted_by_status, Mrecv, receive);
  WEFT_WRAP_BOTH(irecv, Irecv, no_payload);
  WEFT_WRAP_BOTH(counted, Imrecv, imrecv);
  WEFT_WRAP_BOTH(counted, Recv_init, post_receive<Function::Recv_init>);
  WEFT_WRAP(counted, Psend_init, psend_init);
  WEFT_WRAP(counted, Precv_init, precv_init);
}

}  // namespace weft::mpi
