#pragma once

#include <mpi.h>

// What MPI 4 added and Open MPI 5 has, so that a back end built from Open MPI 4's header serves
// both. Where a header declares these too, the compiler checks that the two agree.

namespace weft::mpi {

template <typename Blocking>
struct PersistentForm;

template <typename... Arguments>
struct PersistentForm<int(Arguments...)> {
  using Type = int(Arguments..., MPI_Info, MPI_Request*);
};

}  // namespace weft::mpi

/// Every collective but the barrier: its name, its non-blocking name, and what accounts for it.
// clang-format off
#define WEFT_MPI_COLLECTIVES(X)                                                                   \
  X(Bcast, Ibcast, bcast) X(Reduce, Ireduce, reduce) X(Allreduce, Iallreduce, allreduce)          \
  X(Scan, Iscan, scan) X(Exscan, Iexscan, scan)                                                   \
  X(Reduce_scatter, Ireduce_scatter, reduce_scatter)                                              \
  X(Reduce_scatter_block, Ireduce_scatter_block, reduce_scatter_block)                            \
  X(Gather, Igather, gather) X(Gatherv, Igatherv, gatherv)                                        \
  X(Scatter, Iscatter, scatter) X(Scatterv, Iscatterv, scatterv)                                  \
  X(Allgather, Iallgather, allgather) X(Allgatherv, Iallgatherv, allgatherv)                      \
  X(Alltoall, Ialltoall, alltoall) X(Alltoallv, Ialltoallv, alltoallv)                            \
  X(Alltoallw, Ialltoallw, alltoallw)                                                             \
  X(Neighbor_allgather, Ineighbor_allgather, neighbor_allgather)                                  \
  X(Neighbor_allgatherv, Ineighbor_allgatherv, neighbor_allgather)                                \
  X(Neighbor_alltoall, Ineighbor_alltoall, neighbor_alltoall)                                     \
  X(Neighbor_alltoallv, Ineighbor_alltoallv, neighbor_alltoallv)                                  \
  X(Neighbor_alltoallw, Ineighbor_alltoallw, neighbor_alltoallw)
// clang-format on

extern "C" {

#define WEFT_DECLARE(name, ...) \
  weft::mpi::PersistentForm<decltype(PMPI_##name)>::Type PMPI_##name##_init;
WEFT_MPI_COLLECTIVES(WEFT_DECLARE)
WEFT_DECLARE(Barrier)
#undef WEFT_DECLARE

int PMPI_Isendrecv(const void*, int, MPI_Datatype, int, int, void*, int, MPI_Datatype, int, int,
                   MPI_Comm, MPI_Request*);
int PMPI_Isendrecv_replace(void*, int, MPI_Datatype, int, int, int, int, MPI_Comm, MPI_Request*);

// Libraries differ on which of these pointers are const.
#if MPI_VERSION < 4 && !(defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5)
int PMPI_Psend_init(const void*, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
                    MPI_Request*);
int PMPI_Precv_init(void*, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
                    MPI_Request*);
int PMPI_Pready(int, MPI_Request);
int PMPI_Pready_range(int, int, MPI_Request);
int PMPI_Pready_list(int, const int*, MPI_Request);
int PMPI_Parrived(MPI_Request, int, int*);
#endif
}
