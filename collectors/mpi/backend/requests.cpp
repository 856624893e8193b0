// The starts, waits and tests, in which bytes move that go to the function that made the request.

#include "collectors/mpi/backend/completion.h"
#include "collectors/mpi/backend/persistent.h"

namespace weft::mpi {
namespace {

constexpr auto kStart = [](auto& call, const auto& function, MPI_Request* request) {
  const int result = function(request);
  if (!call.accepted(result)) [[unlikely]]
    return result;
  const ExclusiveIn<decltype(call)> lock;
  start_plan(lock, *request);
  call.enter(lock);
  return MPI_SUCCESS;
};

constexpr auto kStartall = [](auto& call, const auto& function, int count, MPI_Request* requests) {
  const int result = function(count, requests);
  if (!call.accepted(result)) [[unlikely]]
    return result;
  const ExclusiveIn<decltype(call)> lock;
  for (int i = 0; i < count; ++i) start_plan(lock, requests[i]);
  call.enter(lock);
  return MPI_SUCCESS;
};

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

constexpr auto kWait = [](auto& call, const auto& function, MPI_Request* request,
                          MPI_Status* status) {
  return complete_one(
      call, request, status, [&](MPI_Status* told) { return function(request, told); },
      [] { return true; });
};

constexpr auto kTest = [](auto& call, const auto& function, MPI_Request* request, int* done,
                          MPI_Status* status) {
  return complete_one(
      call, request, status, [&](MPI_Status* told) { return function(request, done, told); },
      [&] { return *done != 0; });
};

constexpr auto kWaitall = [](auto& call, const auto& function, int count, MPI_Request* requests,
                             MPI_Status* statuses) {
  return complete_all(
      call, count, requests, statuses,
      [&](MPI_Status* told) { return function(count, requests, told); }, [] { return true; });
};

constexpr auto kTestall = [](auto& call, const auto& function, int count, MPI_Request* requests,
                             int* done, MPI_Status* statuses) {
  return complete_all(
      call, count, requests, statuses,
      [&](MPI_Status* told) { return function(count, requests, done, told); },
      [&] { return *done != 0; });
};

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
  WEFT_WRAP(quick, Start, kStart);
  WEFT_WRAP(quick, Startall, kStartall);
  wrappers.Request_free = request_free;
  WEFT_WRAP(quick, Wait, kWait);
  WEFT_WRAP(quick, Test, kTest);
  wrappers.Waitany = waitany;
  wrappers.Testany = testany;
  WEFT_WRAP(quick, Waitall, kWaitall);
  WEFT_WRAP(quick, Testall, kTestall);
  wrappers.Waitsome = complete_some<Function::Waitsome, &Functions::Waitsome>;
  wrappers.Testsome = complete_some<Function::Testsome, &Functions::Testsome>;
}

}  // namespace weft::mpi
