// Sends, blocking receives and probes: the calls whose bytes are known when they return.

#include "collectors/mpi/backend/call.h"
#include "collectors/mpi/backend/communicators.h"

namespace weft::mpi {
namespace {

std::uint64_t send(const void* /*buffer*/, int count, MPI_Datatype type, int destination,
                   int /*tag*/, MPI_Comm comm) {
  if (destination == MPI_PROC_NULL) return 0;
  const std::uint64_t bytes = payload(count, type);
  ledger.add_message(world_rank(comm, destination), segment::Traffic::kPointToPoint, bytes);
  return bytes;
}

std::uint64_t sendrecv(const void* buffer, int count, MPI_Datatype type, int destination, int tag,
                       void* /*into*/, int /*room*/, MPI_Datatype /*into_type*/, int /*source*/,
                       int /*source_tag*/, MPI_Comm comm) {
  return send(buffer, count, type, destination, tag, comm);
}

std::uint64_t sendrecv_replace(void* buffer, int count, MPI_Datatype type, int destination, int tag,
                               int /*source*/, int /*source_tag*/, MPI_Comm comm) {
  return send(buffer, count, type, destination, tag, comm);
}

[[gnu::flatten]] int recv(void* buffer, int count, MPI_Datatype type, int source, int tag,
                          MPI_Comm comm, MPI_Status* status) {
  Call call{Function::Recv};
  MPI_Status own{};
  if (status == MPI_STATUS_IGNORE) status = &own;
  const int result = real.Recv(buffer, count, type, source, tag, comm, status);
  if (call.accepted(result)) call.set_bytes(arrived(*status));
  return result;
}

[[gnu::flatten]] int mrecv(void* buffer, int count, MPI_Datatype type, MPI_Message* message,
                           MPI_Status* status) {
  Call call{Function::Mrecv};
  MPI_Status own{};
  if (status == MPI_STATUS_IGNORE) status = &own;
  const int result = real.Mrecv(buffer, count, type, message, status);
  if (call.accepted(result)) call.set_bytes(arrived(*status));
  return result;
}

}  // namespace

void install_point_to_point(Functions& wrappers) {
  WEFT_COUNTED(Send, send);
  WEFT_COUNTED(Bsend, send);
  WEFT_COUNTED(Rsend, send);
  WEFT_COUNTED(Ssend, send);
  WEFT_COUNTED(Isend, send);
  WEFT_COUNTED(Ibsend, send);
  WEFT_COUNTED(Irsend, send);
  WEFT_COUNTED(Issend, send);
  WEFT_COUNTED(Sendrecv, sendrecv);
  WEFT_COUNTED(Sendrecv_replace, sendrecv_replace);
  WEFT_COUNTED(Probe, no_payload);
  WEFT_COUNTED(Iprobe, no_payload);
  WEFT_COUNTED(Mprobe, no_payload);
  WEFT_COUNTED(Improbe, no_payload);
  wrappers.Recv = recv;
  wrappers.Mrecv = mrecv;
}

}  // namespace weft::mpi
