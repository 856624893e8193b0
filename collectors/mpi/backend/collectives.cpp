// What each collective sends. An argument that the standard calls insignificant on this rank may
// hold anything, and is never read.

#include "collectors/mpi/backend/call.h"
#include "collectors/mpi/backend/collective.h"

namespace weft::mpi {
namespace {

using enum segment::Operation;
using Places = const void*;
using Types = const Type*;

bool in_place(Buffer buffer) { return buffer == MPI_IN_PLACE; }

/// Between two groups, those in the root's own name it as MPI_ROOT or MPI_PROC_NULL.
bool in_roots_group(int root) { return root < 0; }

Payload barrier(const Collective& call) {
  call.in_group(kBarrier, 0);
  return kNoPayload;
}

Payload bcast(const Collective& call, Buffer, Count count, Type type, int root) {
  if (root == MPI_PROC_NULL) return kNoPayload;
  const Bytes bytes = payload(count, type);
  return call.is_root(root) ? call.to_all(kBroadcast, bytes, root)
                            : call.in_group(kBroadcast, bytes, root);
}

Payload reduce(const Collective& call, Buffer, Buffer, Count count, Type type, MPI_Op, int root) {
  if (in_roots_group(root)) return kNoPayload;
  return call.to_root(kReduce, payload(count, type), root);
}

Payload allreduce(const Collective& call, Buffer, Buffer, Count count, Type type) {
  return call.to_all(kAllreduce, payload(count, type));
}

Payload scan(const Collective& call, Buffer, Buffer, Count count, Type type) {
  return call.to_all(kScan, payload(count, type));
}

Bytes scatter_vector(const Collective& call, segment::Operation operation, Bytes vector) {
  if (call.is_inter()) call.in_parts(operation, vector / call.peer_count());
  return call.in_group(operation, vector);
}

Payload reduce_scatter(const Collective& call, Buffer, Buffer, Counts counts, Type type) {
  return scatter_vector(call, kReduceScatter, payload(counts.sum(call.local_size()), type));
}

Payload reduce_scatter_block(const Collective& call, Buffer, Buffer, Count count, Type type) {
  return scatter_vector(call, kReduceScatterBlock, payload(count, type) * call.local_size());
}

Payload gather(const Collective& call, Buffer from, Count count, Type type, Buffer,
               Count into_count, Type into_type, int root) {
  if (in_roots_group(root)) return kNoPayload;
  const Bytes part = in_place(from) ? payload(into_count, into_type) : payload(count, type);
  return call.to_root(kGather, part, root);
}

/// Only the root knows the sizes, so no library can gather along a tree.
Payload gatherv(const Collective& call, Buffer from, Count count, Type type, Buffer,
                Counts into_counts, Places, Type into_type, int root) {
  if (in_roots_group(root)) return kNoPayload;
  return call.to_peer(
      root, in_place(from) ? payload(into_counts[root], into_type) : payload(count, type));
}

/// Every rank enters the whole, since those along a tree pass parts on.
Payload scatter(const Collective& call, Buffer, Count count, Type type, Buffer, Count into_count,
                Type into_type, int root) {
  if (call.is_root(root)) return call.in_parts(kScatter, payload(count, type), root);
  if (!call.is_inter()) call.in_parts(kScatter, payload(into_count, into_type), root);
  return kNoPayload;
}

Payload scatterv(const Collective& call, Buffer, Counts counts, Places, Type type, Buffer, Count,
                 Type, int root) {
  if (!call.is_root(root)) return kNoPayload;
  return call.to_each([&](int i) { return payload(counts[i], type); });
}

Payload allgather(const Collective& call, Buffer from, Count count, Type type, Buffer,
                  Count into_count, Type into_type) {
  return call.to_all(kAllgather,
                     in_place(from) ? payload(into_count, into_type) : payload(count, type));
}

Payload allgatherv(const Collective& call, Buffer from, Count count, Type type, Buffer,
                   Counts into_counts, Places, Type into_type) {
  if (call.is_inter()) return call.to_all(kAllgatherv, payload(count, type));
  call.in_group(kAllgatherv,
                payload(into_counts.sum(call.local_size()), into_type) / call.local_size());
  return in_place(from) ? payload(into_counts[call.rank()], into_type) : payload(count, type);
}

Payload alltoall(const Collective& call, Buffer from, Count count, Type type, Buffer,
                 Count into_count, Type into_type) {
  return call.in_parts(kAlltoall,
                       in_place(from) ? payload(into_count, into_type) : payload(count, type));
}

Payload alltoallv(const Collective& call, Buffer from, Counts counts, Places, Type type, Buffer,
                  Counts into_counts, Places, Type into_type) {
  return call.to_each([&](int i) {
    return in_place(from) ? payload(into_counts[i], into_type) : payload(counts[i], type);
  });
}

Payload alltoallw(const Collective& call, Buffer from, Counts counts, Places, Types types, Buffer,
                  Counts into_counts, Places, Types into_types) {
  return call.to_each([&](int i) {
    return in_place(from) ? payload(into_counts[i], into_types[i]) : payload(counts[i], types[i]);
  });
}

Payload neighbor_alltoall(const Collective& call, Buffer, Count count, Type type) {
  return call.to_neighbours([&](int /*neighbour*/) { return payload(count, type); });
}

Payload neighbor_allgather(const Collective& call, Buffer from, Count count, Type type) {
  neighbor_alltoall(call, from, count, type);
  return payload(count, type);
}

Payload neighbor_alltoallv(const Collective& call, Buffer, Counts counts, Places, Type type) {
  return call.to_neighbours([&](int i) { return payload(counts[i], type); });
}

Payload neighbor_alltoallw(const Collective& call, Buffer, Counts counts, Places, Types types) {
  return call.to_neighbours([&](int i) { return payload(counts[i], types[i]); });
}

/// The communicator comes last but for the request and, in the persistent form, the info.
template <Function kFunction, auto kReal, auto kAccount, std::size_t kAfterComm,
          typename... Arguments>
[[gnu::always_inline]] inline int collective(Arguments... arguments) {
  constexpr bool kIsPersistent = kAfterComm == 2;
  Call call{kFunction};
  const int result = (real.*kReal)(arguments...);
  const std::tuple all{arguments...};
  Communicator* communicator = call.accepted(result)
                                   ? describe(std::get<sizeof...(Arguments) - 1 - kAfterComm>(all))
                                   : nullptr;
  if (communicator == nullptr) return result;
  Plan plan{kFunction};
  plan.payload = with_leading<kAccount>(
      Collective{*communicator, kAfterComm > 0, kIsPersistent ? &plan : nullptr}, arguments...);
  if constexpr (kIsPersistent) {
    keep_plan(*std::get<sizeof...(Arguments) - 1>(all), plan);
  } else {
    call.set_payload(plan.payload);
  }
  return result;
}

template <Function kFunction, auto kReal, auto kAccount, typename... Arguments>
int blocking(Arguments... arguments) {
  return collective<kFunction, kReal, kAccount, 0>(arguments...);
}

template <Function kFunction, auto kReal, auto kAccount, typename... Arguments>
int immediate(Arguments... arguments) {
  return collective<kFunction, kReal, kAccount, 1>(arguments...);
}

template <Function kFunction, auto kReal, auto kAccount, typename... Arguments>
int persistent(Arguments... arguments) {
  return collective<kFunction, kReal, kAccount, 2>(arguments...);
}

}  // namespace

void install_collectives(Functions& wrappers) {
  WEFT_WRAP(blocking, Barrier, barrier);
  WEFT_WRAP(immediate, Ibarrier, barrier);
  WEFT_WRAP(persistent, Barrier_init, barrier);
#define WEFT_EVERY_FORM(name, immediate_name, account) \
  WEFT_WRAP_BOTH(blocking, name, account);             \
  WEFT_WRAP_BOTH(immediate, immediate_name, account);  \
  WEFT_WRAP_BOTH(persistent, name##_init, account);
  WEFT_MPI_COLLECTIVES(WEFT_EVERY_FORM)
#undef WEFT_EVERY_FORM
}

}  // namespace weft::mpi
