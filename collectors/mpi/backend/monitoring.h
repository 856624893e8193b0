#pragma once

#include "collectors/mpi/backend/members.h"
#include "collectors/mpi/backend/threads.h"
#include "collectors/mpi/backend/tool_interface.h"

namespace weft::mpi {

/// Open MPI 5 can count what it sends to each peer, inside collectives too. What the program's own
/// sends do not explain is then the collectives' traffic, measured. Any thread may call explain();
/// the rest is for one at a time.
class Monitoring {
 public:
  /// Call these around MPI_Init. They switch the counting on if WEFT_MEASURE_COLLECTIVES asks for
  /// it and the library has it, and leave the environment as it was.
  void before_init();
  void after_init();

  /// Needs the tool interface. False unless the library is seen to count.
  bool open(WorldRank own_rank, std::uint32_t world_size);
  /// Enters the collectives' traffic since the last time.
  void sample();
  void close();

  bool is_open() const { return world_size_ != 0; }

  /// For each send that is not persistent: the library misses those that are.
  void explain(const Exclusive& /*held*/, WorldRank peer, Bytes bytes) {
    if (peer >= world_size_) [[likely]]
      return;

    explained_[peer].bytes += bytes;
    ++explained_[peer].count;
  }

 private:
  bool counts_a_message();
  /// Brings one field of `explained_` up to the variable, and enters the difference if told to.
  void catch_up(Variable& variable, std::uint64_t segment::Tally::* field, bool enter);

  bool is_wanted_ = false;
  bool has_set_level_ = false;
  char* former_pml_ = nullptr;
  Variable bytes_;
  Variable messages_;
  WorldRank own_rank_ = 0;
  std::uint32_t world_size_ = 0;         ///< 0 unless it is open.
  segment::Tally* explained_ = nullptr;  ///< By peer.
};

inline constinit Monitoring monitoring;

}  // namespace weft::mpi
