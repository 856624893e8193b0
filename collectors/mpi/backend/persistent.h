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
/// Does nothing for a request without a plan.
void start_plan(MPI_Request request);

}  // namespace weft::mpi
