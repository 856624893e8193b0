#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "collectors/gpu/records.h"
#include "collectors/node/mapped_segment.h"
#include "collectors/segment/reader/allowance.h"
#include "model/gpu/activity.h"

namespace weft::node {

/// The host's number for the GPU with a UUID such as `GPU-5f1d...`, if it is known.
using GpuNumbers = std::function<std::optional<gpu::Memory>(const std::string& uuid)>;

/// Follows one GPU agent's segment, of which it trusts nothing. For one thread at a time.
class GpuSegmentReader {
 public:
  static bool recognises(int file);

  /// Throws BadSegment.
  GpuSegmentReader(int file, std::uint32_t pid, std::shared_ptr<reader::Allowance> allowance,
                   GpuNumbers numbers);

  const JobKey& job() const { return job_; }
  const std::string& program() const { return program_; }
  Time started() const { return started_; }
  gpu::Source source() const { return source_; }
  bool finished() const;

  /// Adds the members, and whatever has been counted since the last call. Network rows have only
  /// the tag of their communicator. Damage ends the reading of new records, and counts as a drop.
  void collect(gpu::Activity& activity, RankState state);

 private:
  /// A live record, with its totals as they were last reported.
  struct Followed {
    segment::Offset offset = 0;
    segment::Kind kind{};
    segment::Tally tally{};
    segment::Tally timings{};
    std::vector<std::uint64_t> cells;
  };

  void follow_new_records();
  void collect_members(gpu::Activity& activity, RankState state);
  void collect_calls(gpu::Activity& activity, Followed& followed) const;
  void collect_network(gpu::Activity& activity, Followed& followed) const;
  void collect_transfers(gpu::Activity& activity, Followed& followed) const;

  /// Throws BadSegment unless such a record lies there.
  template <typename Record>
  Record record_at(segment::Offset offset) const;
  gpu::Memory memory_at(segment::Offset device) const;
  gpu::Site site_at(segment::Offset site) const;

  MappedSegment mapping_;
  reader::SegmentView segment_;
  reader::Allowance allowance_;
  GpuNumbers numbers_;
  std::uint32_t pid_;
  JobKey job_;
  std::string program_;
  Time started_;
  gpu::Source source_ = gpu::Source::kNcclPlugin;
  segment::Offset next_ = 0;
  bool is_stuck_ = false;
  std::uint64_t dropped_ = 0;
  std::vector<segment::Offset> communicators_;
  std::vector<Followed> followed_;
};

}  // namespace weft::node
