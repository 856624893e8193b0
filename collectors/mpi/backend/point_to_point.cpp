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

/// Calls `transmit`, and accounts for it as a send.
int send_by_shortcut(auto& call, Count count, Type type, int destination, MPI_Comm comm,
                     auto transmit) {
  // Begun here, the hash is ready when the library returns.
  const Shortcuts::Shortcut* shortcut = &shortcuts.place_of(comm, type, destination);
  asm volatile("" : "+r"(shortcut));
  const int result = transmit();
  if (!call.accepted(result)) [[unlikely]]
    return result;
  if (const ExclusiveIn<decltype(call)> lock; shortcut->is_for(comm, type, destination))
      [[likely]] {
    const Bytes bytes = Bytes(count) * shortcut->type_size;
    ledger.add_to(lock, *shortcut->peer, bytes);
    call.enter(lock, bytes);
    return MPI_SUCCESS;
  }
  call.set_payload(send(nullptr, count, type, destination, 0, comm));
  return MPI_SUCCESS;
}

constexpr auto kSend = [](auto& call, const auto& function, Buffer from, auto count, Type type,
                          int destination, int tag, MPI_Comm comm, auto... request) {
  return send_by_shortcut(call, count, type, destination, comm, [&] {
    return function(from, count, type, destination, tag, comm, request...);
  });
};

constexpr auto kSendrecv = [](auto& call, const auto& function, Buffer from, auto count, Type type,
                              int destination, auto... rest) {
  const MPI_Comm comm = std::get<sizeof...(rest) - 2>(std::tuple{rest...});
  return send_by_shortcut(call, count, type, destination, comm,
                          [&] { return function(from, count, type, destination, rest...); });
};

Payload sendrecv(Buffer from, Count count, Type type, int destination, int tag, Buffer, Count, Type,
                 int, int, MPI_Comm comm) {
  return send(from, count, type, destination, tag, comm);
}

Payload sendrecv_replace(Buffer from, Count count, Type type, int destination, int tag, int, int,
                         MPI_Comm comm) {
  return send(from, count, type, destination, tag, comm);
}

constexpr auto kRecv = [](auto& call, const auto& function, void* into, auto count, Type type,
                          int source, int tag, MPI_Comm comm, MPI_Status* status) {
  MPI_Status own{};
  if (status == MPI_STATUS_IGNORE) status = &own;
  const int result = function(into, count, type, source, tag, comm, status);
  if (!call.accepted(result) || !has_message(*status)) [[unlikely]]
    return result;
  call.enter({}, transferred(*status));
  return MPI_SUCCESS;
};

Payload receive(MPI_Status* status) { return arrived(*status); }

template <Function kFunction>
Payload post_receive(Buffer, Count, Type, int source, int /*tag*/, MPI_Comm, MPI_Request* request) {
  return source == MPI_PROC_NULL ? kNoPayload : await(*request, {kFunction});
}

constexpr auto kIrecv = [](auto& call, const auto& function, void* into, auto count, Type type,
                           int source, int tag, MPI_Comm comm, MPI_Request* request) {
  const int result = function(into, count, type, source, tag, comm, request);
  if (!call.accepted(result) || source == MPI_PROC_NULL) [[unlikely]]
    return result;
  const ExclusiveIn<decltype(call)> lock;
  receives.put(key_of(*request), {Function::Irecv});
  call.enter(lock);
  return MPI_SUCCESS;
};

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
#define WEFT_SEND_MODE(blocking, immediate) \
  WEFT_WRAP_BOTH(quick, blocking, kSend);   \
  WEFT_WRAP_BOTH(quick, immediate, kSend);  \
  WEFT_WRAP_BOTH(counted, blocking##_init, send_init<Function::blocking##_init>)
  WEFT_SEND_MODE(Send, Isend);
  WEFT_SEND_MODE(Bsend, Ibsend);
  WEFT_SEND_MODE(Rsend, Irsend);
  WEFT_SEND_MODE(Ssend, Issend);
#undef WEFT_SEND_MODE
  WEFT_WRAP_BOTH(quick, Sendrecv, kSendrecv);
  WEFT_WRAP_BOTH(counted, Isendrecv, sendrecv);
  WEFT_WRAP_BOTH(counted, Sendrecv_replace, sendrecv_replace);
  WEFT_WRAP_BOTH(counted, Isendrecv_replace, sendrecv_replace);
  WEFT_WRAP_BOTH(quick, Recv, kRecv);
  WEFT_WRAP_BOTH(counted_by_status, Mrecv, receive);
  WEFT_WRAP_BOTH(quick, Irecv, kIrecv);
  WEFT_WRAP_BOTH(counted, Imrecv, imrecv);
  WEFT_WRAP_BOTH(counted, Recv_init, post_receive<Function::Recv_init>);
  WEFT_WRAP(counted, Psend_init, psend_init);
  WEFT_WRAP(counted, Precv_init, precv_init);
}

}  // namespace weft::mpi
