#pragma once

// Every MPI function that the agent intercepts, without its prefix. The assembler reads this too.
// To add one, list it here and give it a wrapper in backend/. It may take only integers and
// pointers, since the shim saves no other registers.

// clang-format off
#define WEFT_MPI_FUNCTIONS(X)                                                           \
  X(Init) X(Init_thread) X(Finalize) X(Comm_free) X(Comm_disconnect)                    \
  X(Send) X(Bsend) X(Rsend) X(Ssend) X(Isend) X(Ibsend) X(Irsend) X(Issend)             \
  X(Recv) X(Mrecv) X(Irecv) X(Imrecv) X(Sendrecv) X(Sendrecv_replace)                   \
  X(Probe) X(Iprobe) X(Mprobe) X(Improbe)                                               \
  X(Send_init) X(Bsend_init) X(Rsend_init) X(Ssend_init) X(Recv_init)                   \
  X(Start) X(Startall) X(Request_free)                                                  \
  X(Wait) X(Waitall) X(Waitany) X(Waitsome) X(Test) X(Testall) X(Testany) X(Testsome)   \
  X(Barrier) X(Ibarrier) X(Bcast) X(Ibcast)                                             \
  X(Reduce) X(Ireduce) X(Allreduce) X(Iallreduce) X(Scan) X(Iscan) X(Exscan) X(Iexscan) \
  X(Reduce_scatter) X(Ireduce_scatter) X(Reduce_scatter_block) X(Ireduce_scatter_block) \
  X(Gather) X(Igather) X(Gatherv) X(Igatherv)                                           \
  X(Scatter) X(Iscatter) X(Scatterv) X(Iscatterv)                                       \
  X(Allgather) X(Iallgather) X(Allgatherv) X(Iallgatherv)                               \
  X(Alltoall) X(Ialltoall) X(Alltoallv) X(Ialltoallv) X(Alltoallw) X(Ialltoallw)
// clang-format on
