#pragma once

#include <map>
#include <string>
#include <vector>

#include "collectors/node/allowance.h"
#include "collectors/node/mapped_segment.h"
#include "model/node_report.h"

namespace weft::node {

/// What a rank says of itself.
struct RankIdentity {
  JobKey job;
  std::string step;
  std::string program;
  std::string library;
  Rank rank = 0;
  std::uint32_t world_size = 0;
  Time started;
};

/// Turns the totals in an untrusted segment into increases. Whatever the segment holds, the result
/// is valid on the wire and the memory taken is in proportion to the allowance. For one thread at
/// a time.
class SegmentReader {
 public:
  /// Throws BadSegment.
  SegmentReader(int file, std::shared_ptr<Allowance> allowance);

  const RankIdentity& identity() const { return identity_; }
  bool finished() const;

  /// What has changed since the last call, and every variable. The state is left as running.
  RankActivity collect();

  /// Why some of the rank's data is missing; empty if none is.
  const std::string& trouble() const { return trouble_; }

 private:
  /// A record's fixed fields, with the totals reported so far.
  template <typename Record, typename Totals>
  struct Followed {
    const Record* live;
    Totals reported;
  };

  void follow_new_records();
  void follow(segment::RecordHead head);
  void follow_call(const segment::CallRecord& record);
  void follow_peer(const segment::PeerRecord& record);
  void follow_group(const segment::GroupRecord& record);
  void follow_collective(const segment::CollectiveRecord& record);
  void follow_variable(const segment::VariableRecord& record);
  void charge(std::size_t bytes);

  MappedSegment segment_;
  const segment::Header& header_;
  Allowance allowance_;
  RankIdentity identity_;
  std::size_t next_ = 0;  ///< The offset of the first record that is not followed yet.
  bool given_up_ = false;
  std::string trouble_;

  std::map<std::size_t, RankGroup> groups_;  ///< By offset.
  std::vector<Followed<segment::CallRecord, CallTotals>> calls_;
  std::vector<Followed<segment::PeerRecord, PeerTraffic>> peers_;
  std::vector<Followed<segment::CollectiveRecord, CollectiveTraffic>> collectives_;
  std::vector<Followed<segment::VariableRecord, std::string>> variables_;
};

}  // namespace weft::node
