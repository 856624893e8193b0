#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/scale_history.h"
#include "storage/block_reader.h"

namespace weft::storage {

/// One metric of some ports over a range, from whichever resolutions a plan names. It lives within
/// one transaction.
class HistoryScan {
 public:
  /// Takes some of one port's stretches, in order of time and after any earlier call's for the
  /// port.
  using Visitor = std::function<void(PortId, std::span<const Stretch>)>;

  /// `present` is the fabric's topology now, and must outlive this.
  HistoryScan(Connection& sql, const std::string& fabric, const PortFilter& filter, Metric metric,
              TimeRange range, const Topology& present);

  /// The range, without the ends of which nothing is stored. It may have no length.
  TimeRange range() const { return range_; }
  /// How often the fabric was swept, at whichever end of the range that was more often.
  Milliseconds period() const { return period_; }

  std::vector<Reading> plan(Resolution wanted) const;
  /// The work of reading a plan, in samples: a rollup counts as several, and so do the other ports
  /// that share a block with a wanted one.
  double cost(const std::vector<Reading>& plan) const;

  /// The stretches are cut to the range.
  void read(const std::vector<Reading>& plan, const Visitor& visit);
  /// Those between raw samples that end within the range, uncut. For a few thousand samples.
  void read_intervals(const Visitor& visit);

  std::size_t corrupt_blocks() const { return reader_.corrupt_blocks(); }

 private:
  void read_raw(TimeRange range, std::optional<TimeRange> cut_to, const Visitor& visit);
  void read_rollups(Resolution resolution, TimeRange range, const Visitor& visit);
  void hand_over(PortId port, std::optional<TimeRange> cut_to, const Visitor& visit);
  void load_scales();

  Connection& sql_;
  std::string fabric_;
  std::optional<std::set<Guid>> nodes_;
  Metric metric_;
  const Topology& present_;
  BlockReader reader_;
  Holdings holdings_;
  TimeRange range_;
  Milliseconds period_ = std::chrono::seconds{1};
  double ports_read_ = 0;
  ScaleHistory scales_;
  std::vector<Stretch> stretches_;
};

}  // namespace weft::storage
