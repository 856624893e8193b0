#pragma once

#include <filesystem>
#include <map>

#include "model/counters.h"

namespace weft::fabric {

/// What the collector has cleared from narrow counters, so that it can go on reporting totals. If
/// anybody else resets such a counter, its total starts again too. For one thread.
class Totals {
 public:
  /// Takes up what an earlier run left in `file`, and writes it back at the end.
  explicit Totals(std::filesystem::path file);
  ~Totals();
  Totals(const Totals&) = delete;
  Totals& operator=(const Totals&) = delete;

  /// Those among `narrow` that are near their maximum, or rise so fast that they soon will be.
  CounterMask nearly_full(const PortSample& reading, CounterMask narrow) const;

  /// Turns a reading of the device into totals. Each port's readings must come in order.
  void add_to(PortSample& reading, CounterMask narrow);

  /// Call just before clearing all the counters of this reading. Unless note_cleared() follows, the
  /// next reading has to show whether it was done.
  void note_clearing(const PortSample& reading);
  void note_cleared(PortId port, CounterMask counters);

  /// Writes the file if a total has changed in a way that the device's counter does not show.
  void save();

 private:
  struct Total {
    std::uint64_t cleared = 0;
    std::uint64_t last = 0;  ///< As the device gave it.
    std::uint64_t rise = 0;  ///< Between the last two sweeps.
    bool clearing = false;
  };

  void follow(Total& total, std::uint64_t value);

  std::filesystem::path file_;
  std::map<PortId, std::map<Counter, Total>> totals_;
  bool unsaved_ = false;
  bool disk_failing_ = false;
};

}  // namespace weft::fabric
