#pragma once

// Every MPI function that the agent intercepts, without its prefix. The assembler reads this too.
// To add one, list it here, give it a wrapper in backend/ and a kind in model/mpi_calls.cpp. It may
// take only integers and pointers, since the shim saves no other registers.

// clang-format off

/// Those that also have a large-count form, whose name ends in _c.
#define WEFT_MPI_WITH_LARGE_FORMS(X)                                                              \
  X(Send) X(Bsend) X(Rsend) X(Ssend) X(Isend) X(Ibsend) X(Irsend) X(Issend)                       \
  X(Send_init) X(Bsend_init) X(Rsend_init) X(Ssend_init)                                          \
  X(Recv) X(Irecv) X(Recv_init) X(Mrecv) X(Imrecv)                                                \
  X(Sendrecv) X(Isendrecv) X(Sendrecv_replace) X(Isendrecv_replace)                               \
  X(Bcast) X(Ibcast) X(Bcast_init) X(Reduce) X(Ireduce) X(Reduce_init)                            \
  X(Allreduce) X(Iallreduce) X(Allreduce_init)                                                    \
  X(Scan) X(Iscan) X(Scan_init) X(Exscan) X(Iexscan) X(Exscan_init)                               \
  X(Reduce_scatter) X(Ireduce_scatter) X(Reduce_scatter_init)                                     \
  X(Reduce_scatter_block) X(Ireduce_scatter_block) X(Reduce_scatter_block_init)                   \
  X(Gather) X(Igather) X(Gather_init) X(Gatherv) X(Igatherv) X(Gatherv_init)                      \
  X(Scatter) X(Iscatter) X(Scatter_init) X(Scatterv) X(Iscatterv) X(Scatterv_init)                \
  X(Allgather) X(Iallgather) X(Allgather_init) X(Allgatherv) X(Iallgatherv) X(Allgatherv_init)    \
  X(Alltoall) X(Ialltoall) X(Alltoall_init) X(Alltoallv) X(Ialltoallv) X(Alltoallv_init)          \
  X(Alltoallw) X(Ialltoallw) X(Alltoallw_init)                                                    \
  X(Neighbor_allgather) X(Ineighbor_allgather) X(Neighbor_allgather_init)                         \
  X(Neighbor_allgatherv) X(Ineighbor_allgatherv) X(Neighbor_allgatherv_init)                      \
  X(Neighbor_alltoall) X(Ineighbor_alltoall) X(Neighbor_alltoall_init)                            \
  X(Neighbor_alltoallv) X(Ineighbor_alltoallv) X(Neighbor_alltoallv_init)                         \
  X(Neighbor_alltoallw) X(Ineighbor_alltoallw) X(Neighbor_alltoallw_init)                         \
  X(Put) X(Rput) X(Get) X(Rget) X(Accumulate) X(Raccumulate) X(Get_accumulate) X(Rget_accumulate) \
  X(Win_create) X(Win_allocate) X(Win_allocate_shared)                                            \
  X(File_read) X(File_read_all) X(File_read_shared) X(File_read_ordered)                          \
  X(File_read_at) X(File_read_at_all)                                                             \
  X(File_iread) X(File_iread_all) X(File_iread_shared) X(File_iread_at) X(File_iread_at_all)      \
  X(File_read_all_begin) X(File_read_ordered_begin) X(File_read_at_all_begin)                     \
  X(File_write) X(File_write_all) X(File_write_shared) X(File_write_ordered)                      \
  X(File_write_at) X(File_write_at_all)                                                           \
  X(File_iwrite) X(File_iwrite_all) X(File_iwrite_shared) X(File_iwrite_at) X(File_iwrite_at_all) \
  X(File_write_all_begin) X(File_write_ordered_begin) X(File_write_at_all_begin)

/// Those of which only the count and the time are kept.
#define WEFT_MPI_ONLY_TIMED(X)                                                                    \
  X(Probe) X(Iprobe) X(Mprobe) X(Improbe) X(Cancel) X(Request_get_status)                         \
  X(Pready) X(Pready_range) X(Pready_list) X(Parrived)                                            \
  X(Comm_dup) X(Comm_dup_with_info) X(Comm_idup) X(Comm_split) X(Comm_split_type) X(Comm_create)  \
  X(Comm_create_group) X(Intercomm_create) X(Intercomm_merge) X(Cart_create) X(Cart_sub)          \
  X(Graph_create) X(Dist_graph_create) X(Dist_graph_create_adjacent)                              \
  X(Win_create_dynamic) X(Win_fence) X(Win_post) X(Win_start) X(Win_complete) X(Win_wait)         \
  X(Win_test) X(Win_lock) X(Win_unlock) X(Win_lock_all) X(Win_unlock_all) X(Win_flush)            \
  X(Win_flush_all) X(Win_flush_local) X(Win_flush_local_all) X(Win_sync)                          \
  X(File_open) X(File_close) X(File_delete) X(File_sync) X(File_set_size) X(File_preallocate)     \
  X(File_set_info) X(File_set_view) X(File_set_atomicity) X(File_seek_shared)                     \
  X(File_write_all_end) X(File_write_ordered_end) X(File_write_at_all_end)

#define WEFT_MPI_FUNCTIONS(X)                                                                     \
  WEFT_MPI_WITH_LARGE_FORMS(X) WEFT_MPI_ONLY_TIMED(X)                                             \
  X(Init) X(Init_thread) X(Finalize) X(Comm_free) X(Comm_disconnect) X(Win_free)                  \
  X(Psend_init) X(Precv_init) X(Start) X(Startall) X(Request_free)                                \
  X(Wait) X(Waitall) X(Waitany) X(Waitsome) X(Test) X(Testall) X(Testany) X(Testsome)             \
  X(Barrier) X(Ibarrier) X(Barrier_init) X(Fetch_and_op) X(Compare_and_swap)                      \
  X(File_read_all_end) X(File_read_ordered_end) X(File_read_at_all_end)

// clang-format on
