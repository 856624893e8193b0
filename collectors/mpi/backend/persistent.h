#pragma once

#include "collectors/mpi/backend/ledger.h"
#include "collectors/mpi/backend/payload.h"

namespace weft::mpi {

/// What each start of a persistent request adds. It is worked out when the request is made, as its
/// types and its communicator may be freed before it starts.
struct Plan {
  struct Entry {
    segment::Tally* tally;
    Bytes bytes;
  };

  /// The entry is lost if there is no memory.
  void add(segment::Tally* tally, Bytes amount);

  Function made_by;
  Payload payload = kNoPayload;
  Entry* entries = nullptr;
  std::size_t entry_count = 0;
};

/// Takes over the plan's entries. Any thread may call these.
void keep_plan(MPI_Request request, const Plan& plan);
void drop_plan(MPI_Request request);

/// By request; use it under Exclusive.
inline constinit Table<Plan> plans;

/// Does nothing for a request without a plan.
void start_plan(const Lock auto& lock, MPI_Request request) {
  const Plan* plan = plans.find(key_of(request));
  if (plan == nullptr) return;
  if (plan->payload != kNoPayload) ledger.add_late(lock, plan->made_by, plan->payload);
  for (const auto& [tally, bytes] : std::span{plan->entries, plan->entry_count})
    ledger.add_to(lock, *tally, bytes);
}

}  // namespace weft::mpi
