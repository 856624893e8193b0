// Calls whose bytes move later, and the starts, waits and tests in which they do. The bytes go to
// the function that made the request.

#include "collectors/mpi/backend/communicators.h"
#include "collectors/mpi/backend/completion.h"

namespace weft::mpi {
namespace {

/// Worked out in advance, as its type and communicator may be freed before it starts.
struct PersistentSend {
  Function made_by;
  WorldRank peer;
  std::uint64_t bytes;
};

constinit Table<PersistentSend> persistent_sends;

template <Function kFunction>
std::uint64_t post_receive(void* /*buffer*/, int /*count*/, MPI_Datatype /*type*/, int source,
                           int /*tag*/, MPI_Comm /*comm*/, MPI_Request* request) {
  const Exclusive lock;
  if (source != MPI_PROC_NULL) receives.put(key_of(*request), {kFunction});
  return 0;
}

std::uint64_t imrecv(void* /*buffer*/, int /*count*/, MPI_Datatype /*type*/,
                     MPI_Message* /*message*/, MPI_Request* request) {
  const Exclusive lock;
  receives.put(key_of(*request), {Function::Imrecv});
  return 0;
}

template <Function kFunction>
std::uint64_t send_init(const void* /*buffer*/, int count, MPI_Datatype type, int destination,
                        int /*tag*/, MPI_Comm comm, MPI_Request* request) {
  if (destination == MPI_PROC_NULL) return 0;
  const PersistentSend send{kFunction, world_rank(comm, destination), payload(count, type)};
  const Exclusive lock;
  persistent_sends.put(key_of(*request), send);
  return 0;
}

std::optional<PersistentSend> find_send(MPI_Request request) {
  const Exclusive lock;
  const PersistentSend* send = persistent_sends.find(key_of(request));
  return send == nullptr ? std::nullopt : std::optional{*send};
}

std::uint64_t startall(int count, MPI_Request* requests) {
  for (int i = 0; i < count; ++i) {
    if (const auto send = find_send(requests[i])) {
      ledger.add_bytes(send->made_by, send->bytes);
      ledger.add_message(send->peer, segment::Traffic::kPointToPoint, send->bytes);
    }
  }
  return 0;
}

int request_free(MPI_Request* request) {
  const Call call{Function::Request_free};
  if (recording && request != nullptr) {
    const Exclusive lock;
    receives.take(key_of(*request));
    persistent_sends.take(key_of(*request));
  }
  return real.Request_free(request);
}

[[gnu::flatten]] int wait(MPI_Request* request, MPI_Status* status) {
  const Call call{Function::Wait};
  Completion completion{call, 1, request, status, 1};
  const int result = real.Wait(request, status);
  if (completion.succeeded(result)) completion.completed(0, 0);
  return result;
}

[[gnu::flatten]] int test(MPI_Request* request, int* done, MPI_Status* status) {
  const Call call{Function::Test};
  Completion completion{call, 1, request, status, 1};
  const int result = real.Test(request, done, status);
  if (completion.succeeded(result) && *done != 0) completion.completed(0, 0);
  return result;
}

[[gnu::flatten]] int waitany(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  const Call call{Function::Waitany};
  Completion completion{call, count, requests, status, 1};
  const int result = real.Waitany(count, requests, index, status);
  if (completion.succeeded(result)) completion.completed(*index, 0);
  return result;
}

[[gnu::flatten]] int testany(int count, MPI_Request* requests, int* index, int* done,
                             MPI_Status* status) {
  const Call call{Function::Testany};
  Completion completion{call, count, requests, status, 1};
  const int result = real.Testany(count, requests, index, done, status);
  if (completion.succeeded(result) && *done != 0) completion.completed(*index, 0);
  return result;
}

[[gnu::flatten]] int waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  const Call call{Function::Waitall};
  Completion completion{call, count, requests, statuses, count};
  const int result = real.Waitall(count, requests, statuses);
  if (completion.succeeded(result)) {
    for (int i = 0; i < count; ++i) completion.completed(i, i);
  }
  return result;
}

[[gnu::flatten]] int testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  const Call call{Function::Testall};
  Completion completion{call, count, requests, statuses, count};
  const int result = real.Testall(count, requests, done, statuses);
  if (completion.succeeded(result) && *done != 0) {
    for (int i = 0; i < count; ++i) completion.completed(i, i);
  }
  return result;
}

template <Function kFunction, auto kReal>
[[gnu::flatten]] int complete_some(int count, MPI_Request* requests, int* done, int* indices,
                                   MPI_Status* statuses) {
  const Call call{kFunction};
  Completion completion{call, count, requests, statuses, count};
  const int result = (real.*kReal)(count, requests, done, indices, statuses);
  if (completion.succeeded(result) && *done != MPI_UNDEFINED) {
    for (int i = 0; i < *done; ++i) completion.completed(indices[i], i);
  }
  return result;
}

std::uint64_t start(MPI_Request* request) { return startall(1, request); }

}  // namespace

void install_requests(Functions& wrappers) {
  WEFT_COUNTED(Irecv, post_receive<Function::Irecv>);
  WEFT_COUNTED(Imrecv, imrecv);
  WEFT_COUNTED(Recv_init, post_receive<Function::Recv_init>);
  WEFT_COUNTED(Send_init, send_init<Function::Send_init>);
  WEFT_COUNTED(Bsend_init, send_init<Function::Bsend_init>);
  WEFT_COUNTED(Rsend_init, send_init<Function::Rsend_init>);
  WEFT_COUNTED(Ssend_init, send_init<Function::Ssend_init>);
  WEFT_COUNTED(Start, start);
  WEFT_COUNTED(Startall, startall);
  wrappers.Request_free = request_free;
  wrappers.Wait = wait;
  wrappers.Test = test;
  wrappers.Waitany = waitany;
  wrappers.Testany = testany;
  wrappers.Waitall = waitall;
  wrappers.Testall = testall;
  wrappers.Waitsome = complete_some<Function::Waitsome, &Functions::Waitsome>;
  wrappers.Testsome = complete_some<Function::Testsome, &Functions::Testsome>;
}

}  // namespace weft::mpi
