// The starts, waits and tests, in which bytes move that go to the function that made the request.

#include "collectors/mpi/backend/completion.h"
#include "collectors/mpi/backend/persistent.h"

namespace weft::mpi {
namespace {

Payload startall(int count, MPI_Request* requests) {
  for (int i = 0; i < count; ++i) start_plan(requests[i]);
  return kNoPayload;
}

Payload start(MPI_Request* request) { return startall(1, request); }

int request_free(MPI_Request* request) {
  const Call call{Function::Request_free};
  if (recording && request != nullptr) {
    drop_plan(*request);
    const Exclusive lock;
    Receive unwanted{};
    receives.take(key_of(*request), unwanted);
  }
  return real.Request_free(request);
}

[[gnu::flatten]] int wait(MPI_Request* request, MPI_Status* status) {
  Call call{Function::Wait};
  SingleCompletion completion{call, request, status};
  const int result = real.Wait(request, status);
  completion.finish(call, result == MPI_SUCCESS, status);
  return result;
}

[[gnu::flatten]] int test(MPI_Request* request, int* done, MPI_Status* status) {
  Call call{Function::Test};
  SingleCompletion completion{call, request, status};
  const int result = real.Test(request, done, status);
  completion.finish(call, result == MPI_SUCCESS && *done != 0, status);
  return result;
}

[[gnu::flatten]] int waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  const Call call{Function::Waitall};
  WholeCompletion completion{call, count, requests, statuses};
  const int result = real.Waitall(count, requests, statuses);
  completion.finish(result == MPI_SUCCESS);
  return result;
}

[[gnu::flatten]] int testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  const Call call{Function::Testall};
  WholeCompletion completion{call, count, requests, statuses};
  const int result = real.Testall(count, requests, done, statuses);
  completion.finish(result == MPI_SUCCESS && *done != 0);
  return result;
}

[[gnu::flatten]] int waitany(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  const Call call{Function::Waitany};
  PartialCompletion completion{call, count, requests, status, 1};
  const int result = real.Waitany(count, requests, index, status);
  completion.finish(result, result == MPI_SUCCESS ? 1 : 0, index);
  return result;
}

[[gnu::flatten]] int testany(int count, MPI_Request* requests, int* index, int* done,
                             MPI_Status* status) {
  const Call call{Function::Testany};
  PartialCompletion completion{call, count, requests, status, 1};
  const int result = real.Testany(count, requests, index, done, status);
  completion.finish(result, result == MPI_SUCCESS && *done != 0 ? 1 : 0, index);
  return result;
}

template <Function kFunction, auto kReal>
[[gnu::flatten]] int complete_some(int count, MPI_Request* requests, int* done, int* indices,
                                   MPI_Status* statuses) {
  const Call call{kFunction};
  PartialCompletion completion{call, count, requests, statuses, count};
  const int result = (real.*kReal)(count, requests, done, indices, statuses);
  completion.finish(result, result == MPI_SUCCESS ? *done : 0, indices);
  return result;
}

}  // namespace

void install_requests(Functions& wrappers) {
  WEFT_WRAP(counted_quickly, Start, start);
  WEFT_WRAP(counted_quickly, Startall, startall);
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
