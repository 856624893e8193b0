#pragma once

#include <span>

#include "collectors/mpi/backend/library.h"
#include "collectors/mpi/backend/members.h"
#include "collectors/mpi/backend/table.h"
#include "collectors/mpi/backend/threads.h"
#include "collectors/segment/writer.h"

namespace weft::mpi {

/// Keeps this rank's totals in its segment. Any thread may add to them.
class Ledger {
 public:
  /// Returns the segment's descriptor, which the caller owns, or -1.
  int open(const segment::Identity& identity);
  void mark_finished() { segment::store(writer_.header().finished, std::uint32_t{1}); }

  void add_call(Function function, std::uint64_t bytes, std::uint64_t nanoseconds) {
    segment::CallRecord& record = calls_[std::size_t(function)];
    count(record.tally, bytes);
    add(record.nanoseconds, nanoseconds);
  }

  /// For bytes that move after the call that they belong to has returned.
  void add_bytes(Function function, std::uint64_t bytes) {
    add(calls_[std::size_t(function)].tally.bytes, bytes);
  }

  /// `traffic` is point-to-point, which is measured, or collective, which is modelled.
  void add_message(WorldRank peer, segment::Traffic traffic, std::uint64_t bytes) {
    if (peer >= world_size_) return;
    segment::Offset offset = segment::load(peer_place(peer, traffic));
    if (offset == 0) offset = append_peer(peer, traffic);
    if (offset != 0) count(writer_.at<segment::PeerRecord>(offset).tally, bytes);
  }

  /// Equal groups share a record, so making and freeing communicators does not fill the segment.
  /// 0 if there is no room.
  segment::Offset group(std::span<const segment::Run> runs);
  void add_collective(segment::Offset group, segment::Operation operation, std::uint32_t root,
                      std::uint64_t bytes);

  /// Null if there is no room.
  segment::VariableRecord* add_variable(std::string_view name, double first_value);

 private:
  static constexpr std::size_t kKindsOfTraffic = 2;

  static void count(segment::Tally& tally, std::uint64_t bytes) {
    add(tally.count, 1);
    add(tally.bytes, bytes);
  }

  segment::Offset& peer_place(WorldRank peer, segment::Traffic traffic) {
    return peers_[std::size_t(traffic) * world_size_ + peer];
  }
  segment::Offset append_peer(WorldRank peer, segment::Traffic traffic);

  segment::Writer writer_;
  std::uint32_t world_size_ = 0;
  segment::CallRecord* calls_ = nullptr;  ///< By Function.
  segment::Offset* peers_ = nullptr;      ///< By kind of traffic, then by rank.
  Table<segment::Offset> groups_;         ///< By a hash of the runs.
  Table<segment::Offset> collectives_;    ///< By group, operation and root.
};

inline constinit Ledger ledger;

}  // namespace weft::mpi
