#include <thread>
#include <vector>

#include "tests/collectors/mpi/traffic.h"

namespace {

/// Every receive has far more room than its message needs.
MPI_Request post(Buffer& room, int tag) {
  MPI_Request request{};
  MPI_Irecv(room.data(), kRoom, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &request);
  return request;
}

void send_modes(const Buffer& data) {
  std::vector<char> attached(1 << 16);
  MPI_Buffer_attach(attached.data(), static_cast<int>(attached.size()));
  std::array<Buffer, 8> rooms{};
  std::array<MPI_Request, 12> requests{};
  for (int tag = 0; tag < 8; ++tag) requests[tag] = post(rooms[tag], tag);
  MPI_Barrier(MPI_COMM_WORLD);
  const int to = next_rank();
  MPI_Send(data.data(), 1, MPI_INT, to, 0, MPI_COMM_WORLD);
  MPI_Bsend(data.data(), 2, MPI_INT, to, 1, MPI_COMM_WORLD);
  MPI_Rsend(data.data(), 3, MPI_INT, to, 2, MPI_COMM_WORLD);
  MPI_Ssend(data.data(), 4, MPI_INT, to, 3, MPI_COMM_WORLD);
  MPI_Isend(data.data(), 5, MPI_INT, to, 4, MPI_COMM_WORLD, &requests[8]);
  MPI_Ibsend(data.data(), 6, MPI_INT, to, 5, MPI_COMM_WORLD, &requests[9]);
  MPI_Irsend(data.data(), 7, MPI_INT, to, 6, MPI_COMM_WORLD, &requests[10]);
  MPI_Issend(data.data(), 8, MPI_INT, to, 7, MPI_COMM_WORLD, &requests[11]);
  MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
  void* detached = nullptr;
  int size = 0;
  MPI_Buffer_detach(static_cast<void*>(&detached), &size);
}

void probes(const Buffer& data, Buffer& room) {
  for (int count : {10, 11, 12}) {
    MPI_Send(data.data(), count, MPI_INT, next_rank(), count, MPI_COMM_WORLD);
  }
  MPI_Status status{};
  MPI_Probe(MPI_ANY_SOURCE, 10, MPI_COMM_WORLD, &status);
  MPI_Recv(room.data(), kRoom, MPI_INT, MPI_ANY_SOURCE, 10, MPI_COMM_WORLD, &status);
  expect(status.MPI_SOURCE == previous_rank(), "the status names the sender");

  MPI_Message message{};
  MPI_Mprobe(previous_rank(), 11, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(room.data(), kRoom, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Request request{};
  MPI_Mprobe(previous_rank(), 12, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Imrecv(room.data(), kRoom, MPI_INT, &message, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/// Three rounds of a strided type, 24 bytes in an extent of 48, that is freed before the first.
void persistent(const Buffer& data, Buffer& room) {
  MPI_Datatype strided{};
  MPI_Type_vector(3, 2, 5, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  std::array<MPI_Request, 2> requests{};
  MPI_Recv_init(room.data(), 9, strided, next_rank(), 20, MPI_COMM_WORLD, &requests[0]);
  MPI_Send_init(data.data(), 1, strided, previous_rank(), 20, MPI_COMM_WORLD, &requests[1]);
  MPI_Type_free(&strided);
  for (int round = 0; round < 2; ++round) {
    MPI_Startall(2, requests.data());
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  for (MPI_Request& request : requests) MPI_Start(&request);
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);  // Both are inactive.
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

void nothing_moves(Buffer& room) {
  MPI_Send(room.data(), 100, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  MPI_Recv(room.data(), 100, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Request request = post(room, 30);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

constexpr int kBatch = 40;
using Requests = std::array<MPI_Request, kBatch>;

/// Receives messages of 1 to 40 ints. `complete` is called until none is pending.
template <typename Complete>
void receive_batch(int first_tag, Complete complete) {
  std::vector<Buffer> rooms(kBatch);
  const Buffer data{};
  Requests requests{};
  for (int i = 0; i < kBatch; ++i) requests[i] = post(rooms[i], first_tag + i);
  for (int i = kBatch - 1; i >= 0; --i) {
    MPI_Send(data.data(), i + 1, MPI_INT, next_rank(), first_tag + i, MPI_COMM_WORLD);
  }
  for (MPI_Request& request : requests) {
    for (; request != MPI_REQUEST_NULL; std::this_thread::yield()) complete(requests, request);
  }
}

void complete_in_every_way(int first_tag) {
  int done = 0;
  int index = 0;
  std::array<int, kBatch> indices{};
  std::array<MPI_Status, kBatch> statuses{};
  const auto with = [&](auto complete) { receive_batch(first_tag, complete); };
  with([&](Requests&, MPI_Request& one) { MPI_Wait(&one, statuses.data()); });
  with([&](Requests&, MPI_Request& one) { MPI_Test(&one, &done, MPI_STATUS_IGNORE); });
  with([&](Requests& all, auto&) { MPI_Waitall(kBatch, all.data(), statuses.data()); });
  with([&](Requests& all, auto&) { MPI_Testall(kBatch, all.data(), &done, MPI_STATUSES_IGNORE); });
  with([&](Requests& all, auto&) { MPI_Waitany(kBatch, all.data(), &index, MPI_STATUS_IGNORE); });
  with([&](Requests& all, auto&) { MPI_Testany(kBatch, all.data(), &index, &done, &statuses[0]); });
  with([&](Requests& all, auto&) {
    MPI_Waitsome(kBatch, all.data(), &done, indices.data(), MPI_STATUSES_IGNORE);
  });
  with([&](Requests& all, auto&) {
    MPI_Testsome(kBatch, all.data(), &done, indices.data(), statuses.data());
  });
}

}  // namespace

void point_to_point() {
  const Buffer data{};
  Buffer room{};
  send_modes(data);
  probes(data, room);
  persistent(data, room);
  nothing_moves(room);
  MPI_Sendrecv(data.data(), 13, MPI_INT, next_rank(), 40, room.data(), kRoom, MPI_INT,
               previous_rank(), 40, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(room.data(), 14, MPI_INT, next_rank(), 41, previous_rank(), 41,
                       MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void completions() { complete_in_every_way(0); }

void threads() {
  std::array<std::jthread, 3> workers;
  for (int i = 0; i < 3; ++i) workers[i] = std::jthread{complete_in_every_way, 100 * i};
}
