// collective [--until FILE] BYTES NAME...: those collectives, on any number of ranks, with parts of
// that size. With --until, every second until the file exists.

#include <mpi.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

template <typename Blocking, typename Immediate, typename... Arguments>
void run(bool at_once, Blocking blocking, Immediate immediate, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  at_once ? blocking(arguments..., MPI_COMM_WORLD)
          : immediate(arguments..., MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/// A name that starts with I is the non-blocking form.
void run_named(const std::string& name, int count, int size) {
  std::vector<int> source(std::size_t(count) * size);
  std::vector<int> target(source.size());
  std::vector<int> places(size);
  for (int i = 0; i < size; ++i) places[i] = i * count;
  const std::vector<int> counts(size, count);
  void* from = source.data();
  void* into = target.data();
  const int root = size > 1 ? 1 : 0;
  const bool now = name[0] != 'I';
  const auto is = [&](const char* stem) { return name.substr(now ? 0 : 1) == stem; };

  if (is("bcast")) run(now, MPI_Bcast, MPI_Ibcast, into, count, MPI_INT, root);
  if (is("reduce")) run(now, MPI_Reduce, MPI_Ireduce, from, into, count, MPI_INT, MPI_SUM, root);
  if (is("allreduce")) run(now, MPI_Allreduce, MPI_Iallreduce, from, into, count, MPI_INT, MPI_SUM);
  if (is("scan")) run(now, MPI_Scan, MPI_Iscan, from, into, count, MPI_INT, MPI_SUM);
  if (is("gather"))
    run(now, MPI_Gather, MPI_Igather, from, count, MPI_INT, into, count, MPI_INT, root);
  if (is("scatter"))
    run(now, MPI_Scatter, MPI_Iscatter, from, count, MPI_INT, into, count, MPI_INT, root);
  if (is("allgather"))
    run(now, MPI_Allgather, MPI_Iallgather, from, count, MPI_INT, into, count, MPI_INT);
  if (is("allgatherv"))
    run(now, MPI_Allgatherv, MPI_Iallgatherv, from, count, MPI_INT, into, counts.data(),
        places.data(), MPI_INT);
  if (is("alltoall"))
    run(now, MPI_Alltoall, MPI_Ialltoall, from, count, MPI_INT, into, count, MPI_INT);
  if (is("alltoallv"))
    run(now, MPI_Alltoallv, MPI_Ialltoallv, from, counts.data(), places.data(), MPI_INT, into,
        counts.data(), places.data(), MPI_INT);
  if (is("reduce_scatter"))
    run(now, MPI_Reduce_scatter, MPI_Ireduce_scatter, from, into, counts.data(), MPI_INT, MPI_SUM);
  if (is("reduce_scatter_block"))
    run(now, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, from, into, count, MPI_INT,
        MPI_SUM);
  if (is("sendrecv")) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Sendrecv(from, count, MPI_INT, (rank + 1) % size, 0, into, count, MPI_INT, MPI_ANY_SOURCE,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

/// Over UCX's TCP transport, MPICH 4.0 often never returns from MPI_Finalize.
void leave_if_finalize_hangs() {
#ifdef MPICH
  if (std::getenv("SLURM_JOB_ID") == nullptr) return;
  MPI_Barrier(MPI_COMM_WORLD);
  std::signal(SIGALRM, [](int /*signal*/) { ::_exit(0); });
  ::alarm(1);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const bool repeats = std::string{argv[1]} == "--until";
  char** bytes = argv + (repeats ? 3 : 1);
  for (int again = 1; again != 0;) {
    for (char** name = bytes + 1; *name != nullptr; ++name)
      run_named(*name, std::atoi(*bytes) / int(sizeof(int)), size);
    again = repeats && ::access(argv[2], F_OK) != 0 && ::sleep(1) == 0 ? 1 : 0;
    if (repeats) MPI_Bcast(&again, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
  leave_if_finalize_hangs();
  MPI_Finalize();
}
