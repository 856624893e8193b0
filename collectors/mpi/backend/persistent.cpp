#include "collectors/mpi/backend/persistent.h"

namespace weft::mpi {

void Plan::add(segment::Tally* tally, Bytes amount) {
  if (tally == nullptr) return;
  if ((entry_count & (entry_count - 1)) == 0) {
    void* moved = std::realloc(entries, std::bit_ceil(entry_count + 1) * sizeof(Entry));
    if (moved == nullptr) return;
    entries = static_cast<Entry*>(moved);
  }
  entries[entry_count++] = {tally, amount};
}

void keep_plan(MPI_Request request, const Plan& plan) {
  drop_plan(request);
  const Exclusive lock;
  if (!plans.put(key_of(request), plan)) std::free(plan.entries);
}

void drop_plan(MPI_Request request) {
  const Exclusive lock;
  if (Plan plan{}; plans.take(key_of(request), plan)) std::free(plan.entries);
}

}  // namespace weft::mpi
