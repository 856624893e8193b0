#pragma once

#include <functional>
#include <map>
#include <string>

#include "collectors/node/mapped_segment.h"
#include "collectors/segment/reader/segment_reader.h"
#include "model/records.h"

namespace weft::node {

/// The MPI launches that have ranks on this host. For one thread at a time.
class Launches {
 public:
  using Ship = std::function<void(std::vector<Record>)>;

  /// A rank is alive for as long as someone holds its ticket.
  struct Presence {
    JobKey job;
    Rank rank = 0;
  };
  using Ticket = std::shared_ptr<const Presence>;

  Launches(std::string host, Ship ship);

  /// Throws BadSegment. A resumed rank's totals so far count as reported.
  Ticket admit(std::uint32_t uid, int segment, bool resumed, Time now);

  /// Ships what every launch has done since its last report, and forgets the ranks that have gone.
  void report_all(Time now) { report(now, false); }
  /// The same, but only for launches that have no living rank left.
  void report_ended(Time now) { report(now, true); }

 private:
  struct Key {
    std::uint32_t uid;
    JobKey job;
    std::string step;
    std::uint32_t world_size;

    auto operator<=>(const Key&) const = default;
  };

  struct Member {
    std::unique_ptr<MappedSegment> memory;
    std::unique_ptr<reader::SegmentReader> reader;
    std::weak_ptr<const Presence> presence;
    std::optional<reader::Moment> gone;  ///< When it was seen to have.
    bool has_missed_some = false;        ///< Since an earlier weft-node's last report.
  };

  struct Launch {
    NodeReport blank;  ///< Without ranks. Its period begins where the last report's ended.
    std::vector<Member> members;
    bool warned = false;
  };

  std::shared_ptr<reader::Allowance> allowance_of(std::uint32_t uid);
  void report(Time now, bool ended_only);
  void report(Launch& launch, Time now);
  void flush();

  std::string host_;
  Ship ship_;
  std::shared_ptr<reader::Allowance> node_allowance_;
  std::map<std::uint32_t, std::weak_ptr<reader::Allowance>> user_allowances_;
  std::map<Key, Launch> launches_;
  std::vector<Record> batch_;
  std::size_t batch_bytes_ = 0;  ///< Roughly.
};

}  // namespace weft::node
