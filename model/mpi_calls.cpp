#include "model/mpi_calls.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <string>

namespace weft {
namespace {

using Kinds = std::map<std::string, CallKind, std::less<>>;
using Names = std::initializer_list<std::string>;

/// `Send` gives `Isend`.
std::string immediate(std::string name) {
  name[0] = static_cast<char>(std::tolower(name[0]));
  return 'I' + name;
}

Kinds known_functions() {
  using enum CallCategory;
  using enum CallMode;
  Kinds kinds;
  const auto add = [&](CallKind kind, Names names) {
    for (const std::string& name : names) kinds["MPI_" + name] = kind;
  };
  const auto add_every_form = [&](CallCategory category, bool receives, Names names) {
    for (const std::string& name : names) {
      add({category, kBlocking, receives}, {name});
      add({category, kNonBlocking, receives}, {immediate(name), name + "_init"});
    }
  };
  add_every_form(
      kPointToPoint, false,
      {"Send", "Bsend", "Rsend", "Ssend", "Sendrecv", "Sendrecv_replace", "Probe", "Mprobe"});
  add_every_form(kPointToPoint, true, {"Recv", "Mrecv"});
  add({kPointToPoint, kNonBlocking}, {"Psend_init", "Pready", "Pready_range", "Pready_list"});
  add({kPointToPoint, kNonBlocking, true}, {"Precv_init"});
  add_every_form(kCollective, false,
                 {"Barrier",
                  "Bcast",
                  "Reduce",
                  "Allreduce",
                  "Scan",
                  "Exscan",
                  "Reduce_scatter",
                  "Reduce_scatter_block",
                  "Gather",
                  "Gatherv",
                  "Scatter",
                  "Scatterv",
                  "Allgather",
                  "Allgatherv",
                  "Alltoall",
                  "Alltoallv",
                  "Alltoallw",
                  "Neighbor_allgather",
                  "Neighbor_allgatherv",
                  "Neighbor_alltoall",
                  "Neighbor_alltoallv",
                  "Neighbor_alltoallw"});
  add({kRma, kNonBlocking}, {"Put", "Get", "Accumulate", "Get_accumulate", "Rput", "Rget",
                             "Raccumulate", "Rget_accumulate", "Fetch_and_op", "Compare_and_swap"});
  add({kRma, kWaiting},
      {"Win_fence", "Win_post", "Win_start", "Win_complete", "Win_wait", "Win_test", "Win_lock",
       "Win_unlock", "Win_lock_all", "Win_unlock_all", "Win_flush", "Win_flush_all",
       "Win_flush_local", "Win_flush_local_all", "Win_sync"});
  add({kCompletion, kNonBlocking}, {"Start", "Startall", "Cancel", "Request_free"});
  add({kCompletion, kWaiting}, {"Wait", "Waitall", "Waitany", "Waitsome", "Test", "Testall",
                                "Testany", "Testsome", "Request_get_status", "Parrived"});
  add({kManagement, kNonBlocking}, {"Comm_idup"});
  return kinds;
}

}  // namespace

std::string_view to_string(CallCategory category) {
  return std::array{"p2p", "collective", "rma", "io", "completion", "management"}.at(
      std::size_t(category));
}

std::string_view to_string(CallMode mode) {
  return std::array{"blocking", "non_blocking", "waiting"}.at(std::size_t(mode));
}

CallKind classify(std::string_view function) {
  using enum CallMode;
  if (function.starts_with("MPI_File_")) {
    const bool begins = function.starts_with("MPI_File_i") || function.ends_with("_begin");
    return {CallCategory::kIo, begins                       ? kNonBlocking
                               : function.ends_with("_end") ? kWaiting
                                                            : kBlocking};
  }
  static const Kinds kinds = known_functions();
  const auto found = kinds.find(function);
  return found == kinds.end() ? CallKind{} : found->second;
}

std::optional<double> MpiLoad::share() const {
  if (elapsed.count() <= 0) return std::nullopt;
  return std::min(in_mpi / elapsed, 1.0);
}

std::optional<std::chrono::duration<double>> MpiLoad::outside_mpi() const {
  if (elapsed.count() <= 0) return std::nullopt;
  return elapsed - std::min(in_mpi, elapsed);
}

MpiLoad& MpiLoad::operator+=(const MpiLoad& more) {
  elapsed += more.elapsed;
  in_mpi += more.in_mpi;
  calls += more.calls;
  p2p_bytes += more.p2p_bytes;
  collective_bytes += more.collective_bytes;
  rma_bytes += more.rma_bytes;
  io_bytes += more.io_bytes;
  return *this;
}

MpiLoad load_of(const RankActivity& rank) {
  MpiLoad load{.elapsed = rank.elapsed, .in_mpi = time_in_mpi(rank)};
  for (const CallTotals& calls : rank.calls) {
    load.calls += calls.count;
    if (calls.bytes == 0) continue;
    const CallKind kind = classify(calls.function);
    if (kind.receives) continue;
    if (kind.category == CallCategory::kPointToPoint) load.p2p_bytes += calls.bytes;
    if (kind.category == CallCategory::kCollective) load.collective_bytes += calls.bytes;
    if (kind.category == CallCategory::kRma) load.rma_bytes += calls.bytes;
    if (kind.category == CallCategory::kIo) load.io_bytes += calls.bytes;
  }
  return load;
}

}  // namespace weft
