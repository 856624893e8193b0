// One-sided calls, files, neighbourhoods and what MPI 4 added.

#include <vector>

#include "tests/collectors/mpi/traffic.h"

namespace {

template <typename Post>
void post_and_wait(Post post) {
  MPI_Request request{};
  post(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/// Each rank writes 4, 8, ... 36 bytes and, at the end of the file, reads less than it asks for.
void access_in_every_way(MPI_File file) {
  Buffer data{};
  void* room = data.data();
  const MPI_Offset own = 100L * rank_in(MPI_COMM_WORLD);
  MPI_File_write(file, room, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_write_all(file, room, 2, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_write_at(file, own, room, 3, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_write_at_all(file, own, room, 4, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_write_ordered(file, room, 5, MPI_INT, MPI_STATUS_IGNORE);
  post_and_wait(
      [&](MPI_Request* request) { MPI_File_iwrite_at(file, own, room, 6, MPI_INT, request); });
  MPI_File_write_at_all_begin(file, own, room, 7, MPI_INT);
  MPI_File_write_at_all_end(file, room, MPI_STATUS_IGNORE);
  MPI_File_set_size(file, 1000);

  MPI_File_read(file, room, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read_at_all(file, own, room, 2, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Status status{};
  MPI_File_read_at(file, 988, room, 100, MPI_INT, &status);
  int count = 0;
  MPI_Get_count(&status, MPI_INT, &count);
  expect(count == 3, "a read ends with the file");
  post_and_wait(
      [&](MPI_Request* request) { MPI_File_iread_at(file, own, room, 4, MPI_INT, request); });
  MPI_File_read_at_all_begin(file, own, room, 5, MPI_INT);
  MPI_File_read_at_all_end(file, room, MPI_STATUS_IGNORE);
}

}  // namespace

/// The library communicates inside these calls, and the program does not.
void files(const char* path) {
  MPI_File file{};
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  access_in_every_way(file);
  MPI_File_close(&file);
}

/// The window's ranks run backwards, so each rank's target is the previous one in the world.
void one_sided() {
  MPI_Comm backwards{};
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank_in(MPI_COMM_WORLD), &backwards);
  const int to = (rank_in(backwards) + 1) % kRanks;
  int* memory = nullptr;
  MPI_Win window{};
  MPI_Win_allocate(sizeof(Buffer), sizeof(int), MPI_INFO_NULL, backwards,
                   static_cast<void*>(&memory), &window);
  MPI_Comm_free(&backwards);
  const Buffer out{};
  Buffer in{};

  MPI_Win_fence(0, window);
  MPI_Put(out.data(), 1, MPI_INT, to, 0, 1, MPI_INT, window);
  MPI_Put(out.data(), 50, MPI_INT, MPI_PROC_NULL, 0, 50, MPI_INT, window);
  MPI_Get(in.data(), 2, MPI_INT, to, 10, 2, MPI_INT, window);
  MPI_Accumulate(out.data(), 3, MPI_INT, to, 20, 3, MPI_INT, MPI_SUM, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);

  MPI_Win_lock_all(0, window);
  MPI_Get_accumulate(out.data(), 4, MPI_INT, &in[10], 4, MPI_INT, to, 30, 4, MPI_INT, MPI_SUM,
                     window);
  MPI_Get_accumulate(nullptr, 0, MPI_INT, &in[20], 5, MPI_INT, to, 40, 5, MPI_INT, MPI_NO_OP,
                     window);
  MPI_Fetch_and_op(out.data(), &in[30], MPI_INT, to, 50, MPI_SUM, window);
  MPI_Win_flush(to, window);
  post_and_wait([&](MPI_Request* request) {
    MPI_Rput(out.data(), 6, MPI_INT, to, 70, 6, MPI_INT, window, request);
  });
  post_and_wait([&](MPI_Request* request) {
    MPI_Rget(in.data(), 7, MPI_INT, to, 80, 7, MPI_INT, window, request);
  });
  post_and_wait([&](MPI_Request* request) {
    MPI_Raccumulate(out.data(), 8, MPI_INT, to, 90, 8, MPI_INT, MPI_SUM, window, request);
  });
  MPI_Compare_and_swap(&out[0], &out[1], &in[40], MPI_INT, to, 60, window);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

void neighbourhoods() {
  const Buffer out{};
  Buffer in{};
  // A line, whose ends lack a neighbour.
  const int length = kRanks;
  const int is_periodic = 0;
  MPI_Comm line{};
  MPI_Cart_create(MPI_COMM_WORLD, 1, &length, &is_periodic, 0, &line);
  MPI_Neighbor_allgather(out.data(), 1, MPI_INT, in.data(), 1, MPI_INT, line);
  post_and_wait([&](MPI_Request* request) {
    MPI_Ineighbor_alltoall(out.data(), 2, MPI_INT, in.data(), 2, MPI_INT, line, request);
  });
  const std::array down_and_up{10, 20};
  const std::array up_and_down{20, 10};
  const std::array places{0, 100};
  MPI_Neighbor_alltoallv(out.data(), down_and_up.data(), places.data(), MPI_INT, in.data(),
                         up_and_down.data(), places.data(), MPI_INT, line);
  MPI_Comm_free(&line);

  // A ring with one direction.
  const int source = previous_rank();
  const int destination = next_rank();
  const int weight = 1;
  MPI_Comm ring{};
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &source, &weight, 1, &destination, &weight,
                                 MPI_INFO_NULL, 0, &ring);
  const int count = 100;
  const MPI_Aint start = 0;
  MPI_Datatype type = MPI_DOUBLE;
  MPI_Neighbor_alltoallw(out.data(), &count, &start, &type, in.data(), &count, &start, &type, ring);
  MPI_Neighbor_allgatherv(out.data(), count, MPI_INT, in.data(), &count, places.data(), MPI_INT,
                          ring);
  MPI_Comm_free(&ring);

  // Two pairs.
  const std::array ends{1, 2, 3, 4};
  const std::array partners{2, 3, 0, 1};
  MPI_Comm pairs{};
  MPI_Graph_create(MPI_COMM_WORLD, kRanks, ends.data(), partners.data(), 0, &pairs);
  MPI_Neighbor_alltoall(out.data(), 7, MPI_INT, in.data(), 7, MPI_INT, pairs);
  MPI_Comm_free(&pairs);
}

void additions() {
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
  const Buffer out{};
  Buffer in{};
  Buffer more{};
  MPI_Comm comm{};
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  post_and_wait([&](MPI_Request* request) {
    MPI_Isendrecv(out.data(), 1, MPI_INT, next_rank(), 0, in.data(), 1, MPI_INT, previous_rank(), 0,
                  comm, request);
  });

  const std::array<int, kRanks> counts{2, 2, 2, 2};
  const std::array<int, kRanks> places{0, 2, 4, 6};
  std::array<MPI_Request, 2> requests{};
  MPI_Allreduce_init(out.data(), in.data(), 5, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]);
  MPI_Alltoallv_init(out.data(), counts.data(), places.data(), MPI_INT, more.data(), counts.data(),
                     places.data(), MPI_INT, comm, MPI_INFO_NULL, &requests[1]);
  for (int round = 0; round < 3; ++round) {
    MPI_Startall(2, requests.data());
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);

  MPI_Psend_init(more.data(), 2, 10, MPI_INT, next_rank(), 1, comm, MPI_INFO_NULL, &requests[0]);
  MPI_Precv_init(in.data(), 2, 10, MPI_INT, previous_rank(), 1, comm, MPI_INFO_NULL, &requests[1]);
  MPI_Startall(2, requests.data());
  MPI_Pready_range(0, 1, requests[0]);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  for (MPI_Request& request : requests) MPI_Request_free(&request);
  MPI_Comm_free(&comm);
#endif
}

void large_counts() {
#if MPI_VERSION >= 4
  const Buffer out{};
  Buffer in{};
  MPI_Datatype pair{};
  MPI_Type_contiguous_c(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  MPI_Request request{};
  MPI_Irecv_c(in.data(), 100, pair, previous_rank(), 0, MPI_COMM_WORLD, &request);
  MPI_Send_c(out.data(), 3, pair, next_rank(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Type_free(&pair);

  const std::array<MPI_Count, kRanks> counts{1, 2, 3, 4};
  const std::array<MPI_Aint, kRanks> places{0, 10, 20, 30};
  MPI_Scatterv_c(out.data(), counts.data(), places.data(), MPI_INT, in.data(),
                 counts[rank_in(MPI_COMM_WORLD)], MPI_INT, 0, MPI_COMM_WORLD);
  // More than an int can count, and never started.
  MPI_Send_init_c(out.data(), 5'000'000'000, MPI_BYTE, next_rank(), 1, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
  MPI_Bcast_c(in.data(), 5'000'000'000, MPI_BYTE, 0, MPI_COMM_SELF);
#endif
}
