// What each collective sends. An argument that the standard calls insignificant on this rank may
// hold anything, and is never read.

#include <numeric>

#include "collectors/mpi/backend/call.h"
#include "collectors/mpi/backend/collective.h"

namespace weft::mpi {
namespace {

using enum segment::Operation;
using Bytes = std::uint64_t;
using Buffer = const void*;
using Ints = const int*;
using Type = MPI_Datatype;

// NOLINTNEXTLINE(performance-no-int-to-ptr)
bool in_place(Buffer buffer) { return buffer == MPI_IN_PLACE; }

/// Between two groups, those in the root's own name it as MPI_ROOT or MPI_PROC_NULL.
bool in_roots_group(int root) { return root < 0; }

Bytes barrier(MPI_Comm comm) {
  const Collective call{comm};
  return call ? call.in_group(kBarrier, 0) : 0;
}

Bytes bcast(Buffer, int count, Type type, int root, MPI_Comm comm) {
  const Collective call{comm};
  if (!call || root == MPI_PROC_NULL) return 0;
  const Bytes bytes = payload(count, type);
  return call.is_root(root) ? call.to_all(kBroadcast, bytes, root)
                            : call.in_group(kBroadcast, bytes, root);
}

Bytes reduce(Buffer, Buffer, int count, Type type, MPI_Op, int root, MPI_Comm comm) {
  const Collective call{comm};
  return call && !in_roots_group(root) ? call.to_root(kReduce, payload(count, type), root) : 0;
}

template <segment::Operation kOperation>
Bytes reduce_for_all(Buffer, Buffer, int count, Type type, MPI_Op, MPI_Comm comm) {
  const Collective call{comm};
  return call ? call.to_all(kOperation, payload(count, type)) : 0;
}

Bytes scatter_vector(const Collective& call, Bytes vector) {
  if (call.is_inter()) call.in_parts(kReduceScatter, vector / call.peer_count());
  return call.in_group(kReduceScatter, vector);
}

Bytes reduce_scatter(Buffer, Buffer, Ints counts, Type type, MPI_Op, MPI_Comm comm) {
  const Collective call{comm};
  if (!call) return 0;
  const auto count = std::accumulate(counts, counts + call.local_size(), std::int64_t{0});
  return scatter_vector(call, payload(count, type));
}

Bytes reduce_scatter_block(Buffer, Buffer, int count, Type type, MPI_Op, MPI_Comm comm) {
  const Collective call{comm};
  return call ? scatter_vector(call, payload(count, type) * call.local_size()) : 0;
}

Bytes gather(Buffer from, int count, Type type, Buffer, int into_count, Type into_type, int root,
             MPI_Comm comm) {
  const Collective call{comm};
  if (!call || in_roots_group(root)) return 0;
  const Bytes part = in_place(from) ? payload(into_count, into_type) : payload(count, type);
  return call.to_root(kGather, part, root);
}

Bytes gatherv(Buffer from, int count, Type type, Buffer, Ints into_counts, Ints, Type into_type,
              int root, MPI_Comm comm) {
  const Collective call{comm};
  if (!call || in_roots_group(root)) return 0;
  const Bytes part = in_place(from) ? payload(into_counts[root], into_type) : payload(count, type);
  return call.to_root(kGather, part, root);
}

Bytes scatter(Buffer, int count, Type type, Buffer, int, Type, int root, MPI_Comm comm) {
  const Collective call{comm};
  if (!call) return 0;
  return call.is_root(root) ? call.in_parts(kScatter, payload(count, type), root)
                            : call.in_group(kScatter, 0, root);
}

Bytes scatterv(Buffer, Ints counts, Ints, Type type, Buffer, int, Type, int root, MPI_Comm comm) {
  const Collective call{comm};
  if (!call || !call.is_root(root)) return 0;
  return call.to_each([&](int i) { return payload(counts[i], type); });
}

Bytes allgather(Buffer from, int count, Type type, Buffer, int into_count, Type into_type,
                MPI_Comm comm) {
  const Collective call{comm};
  if (!call) return 0;
  const Bytes part = in_place(from) ? payload(into_count, into_type) : payload(count, type);
  return call.to_all(kAllgather, part);
}

Bytes allgatherv(Buffer from, int count, Type type, Buffer, Ints into_counts, Ints, Type into_type,
                 MPI_Comm comm) {
  const Collective call{comm};
  if (!call) return 0;
  const Bytes part =
      in_place(from) ? payload(into_counts[call.rank()], into_type) : payload(count, type);
  return call.to_all(kAllgather, part);
}

Bytes alltoall(Buffer from, int count, Type type, Buffer, int into_count, Type into_type,
               MPI_Comm comm) {
  const Collective call{comm};
  if (!call) return 0;
  const Bytes part = in_place(from) ? payload(into_count, into_type) : payload(count, type);
  return call.in_parts(kAlltoall, part);
}

Bytes alltoallv(Buffer from, Ints counts, Ints, Type type, Buffer, Ints into_counts, Ints,
                Type into_type, MPI_Comm comm) {
  const Collective call{comm};
  if (!call) return 0;
  return call.to_each([&](int i) {
    return in_place(from) ? payload(into_counts[i], into_type) : payload(counts[i], type);
  });
}

Bytes alltoallw(Buffer from, Ints counts, Ints, const Type* types, Buffer, Ints into_counts, Ints,
                const Type* into_types, MPI_Comm comm) {
  const Collective call{comm};
  if (!call) return 0;
  return call.to_each([&](int i) {
    return in_place(from) ? payload(into_counts[i], into_types[i]) : payload(counts[i], types[i]);
  });
}

}  // namespace

void install_collectives(Functions& wrappers) {
#define WEFT_BOTH_FORMS(blocking, immediate, account) \
  WEFT_COUNTED(blocking, account);                    \
  WEFT_COUNTED(immediate, account)
  WEFT_BOTH_FORMS(Barrier, Ibarrier, barrier);
  WEFT_BOTH_FORMS(Bcast, Ibcast, bcast);
  WEFT_BOTH_FORMS(Reduce, Ireduce, reduce);
  WEFT_BOTH_FORMS(Allreduce, Iallreduce, reduce_for_all<kAllreduce>);
  WEFT_BOTH_FORMS(Scan, Iscan, reduce_for_all<kScan>);
  WEFT_BOTH_FORMS(Exscan, Iexscan, reduce_for_all<kScan>);
  WEFT_BOTH_FORMS(Reduce_scatter, Ireduce_scatter, reduce_scatter);
  WEFT_BOTH_FORMS(Reduce_scatter_block, Ireduce_scatter_block, reduce_scatter_block);
  WEFT_BOTH_FORMS(Gather, Igather, gather);
  WEFT_BOTH_FORMS(Gatherv, Igatherv, gatherv);
  WEFT_BOTH_FORMS(Scatter, Iscatter, scatter);
  WEFT_BOTH_FORMS(Scatterv, Iscatterv, scatterv);
  WEFT_BOTH_FORMS(Allgather, Iallgather, allgather);
  WEFT_BOTH_FORMS(Allgatherv, Iallgatherv, allgatherv);
  WEFT_BOTH_FORMS(Alltoall, Ialltoall, alltoall);
  WEFT_BOTH_FORMS(Alltoallv, Ialltoallv, alltoallv);
  WEFT_BOTH_FORMS(Alltoallw, Ialltoallw, alltoallw);
#undef WEFT_BOTH_FORMS
}

}  // namespace weft::mpi
