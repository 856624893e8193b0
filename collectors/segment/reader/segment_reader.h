#pragma once

#include <map>
#include <string>
#include <vector>

#include "collectors/segment/reader/allowance.h"
#include "collectors/segment/reader/segment_view.h"
#include "model/node_report.h"

namespace weft::reader {

/// On the rank's CLOCK_MONOTONIC.
using Moment = std::chrono::steady_clock::time_point;

/// What a rank says of itself.
struct RankIdentity {
  JobKey job;
  std::string step;
  std::string program;
  std::string library;
  Rank rank = 0;
  std::uint32_t world_size = 0;
  Time started;
  std::string host;
  std::string user;
};

/// Turns the totals in an untrusted segment into increases. Whatever the segment holds, the result
/// is valid on the wire and the memory taken is in proportion to the allowance. For one thread at
/// a time.
class SegmentReader {
 public:
  /// The memory must outlive it. Throws BadSegment.
  SegmentReader(SegmentView segment, std::shared_ptr<Allowance> allowance);

  const RankIdentity& identity() const { return identity_; }
  bool finished() const;

  /// The latest moment at which the rank is known to have been alive.
  Moment last_seen() const;

  /// What has changed since the last call, and every variable. A call that has yet to return counts
  /// as lasting until `now`. The state is left as running.
  RankActivity collect(Moment now);
  /// Those that `collect` has come across since the last call.
  std::vector<ControlVariable> take_controls() { return std::exchange(controls_, {}); }

  /// Why some of the rank's data is missing; empty if none is.
  const std::string& trouble() const { return trouble_; }

 private:
  /// A record's fixed fields, with the totals reported so far.
  template <typename Record, typename Totals>
  struct Followed {
    const Record* live;
    Totals reported;
  };

  struct Size {
    const segment::SizeRecord* live;
    SizeTotals reported;
    bool is_late;
  };

  struct Function {
    const segment::CallRecord* live;
    CallTotals reported;      ///< Its count and bytes are its own record's; its time is the whole.
    std::vector<Size> sizes;  ///< Ordered by range.
  };

  void collect_calls(RankActivity& activity, Moment now);
  void collect_traffic(RankActivity& activity);

  void follow_new_records();
  void follow(segment::RecordHead head);
  void follow_call(const segment::CallRecord& record);
  void follow_size(const segment::SizeRecord& record);
  void follow_thread(const segment::ThreadRecord& record);
  void follow_control(const segment::ControlRecord& record);
  void follow_peer(const segment::PeerRecord& record);
  void follow_group(const segment::GroupRecord& record);
  void follow_collective(const segment::CollectiveRecord& record);
  void follow_variable(const segment::VariableRecord& record);
  void charge(std::size_t bytes);

  SegmentView segment_;
  const segment::Header& header_;
  Allowance allowance_;
  RankIdentity identity_;
  std::size_t next_ = 0;  ///< The offset of the first record that is not followed yet.
  bool given_up_ = false;
  std::string trouble_;

  std::map<std::size_t, RankGroup> groups_;    ///< By offset.
  std::map<std::size_t, Function> functions_;  ///< By offset.
  std::vector<const segment::ThreadRecord*> threads_;
  std::vector<ControlVariable> controls_;
  std::size_t control_count_ = 0;
  std::chrono::nanoseconds elapsed_{};
  std::vector<Followed<segment::PeerRecord, PeerTraffic>> peers_;
  std::vector<Followed<segment::CollectiveRecord, CollectiveTraffic>> collectives_;
  std::vector<Followed<segment::VariableRecord, PerformanceVariable>> variables_;
};

}  // namespace weft::reader
