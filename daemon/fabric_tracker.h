#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "model/fabric_view.h"

namespace weft::daemon {

/// The bytes that each port had sent by the end of a sweep, counted from no moment in particular.
struct SentSoFar {
  Time at;
  std::shared_ptr<const std::vector<double>> bytes;  ///< By PortIndex.
};

/// One fabric's present, kept up to date from its records. Records that repeat, or are older than
/// what it has, change nothing. For one thread at a time; what it hands out is immutable.
class FabricTracker {
 public:
  FabricTracker(std::string name, std::shared_ptr<const Naming> naming);
  /// Goes on from a view that was laid out with `naming`.
  FabricTracker(FabricView view, std::shared_ptr<const Naming> naming)
      : view_(std::move(view)), naming_(std::move(naming)) {}

  void rename(std::shared_ptr<const Naming> naming);

  void apply(const TopologyRecord& record, Time now);
  void apply(const RoutesRecord& record, Time now);
  void apply(const Sweep& sweep, Time now);

  const FabricView& view() const { return view_; }
  /// For the last minute, oldest first, and about a second apart at the closest.
  const std::deque<SentSoFar>& history() const { return history_; }

 private:
  void remember(SentSoFar sent);

  FabricView view_;
  std::shared_ptr<const Naming> naming_;
  std::deque<SentSoFar> history_;
};

}  // namespace weft::daemon
