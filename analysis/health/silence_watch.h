#pragma once

#include <map>

#include "analysis/health/incident_book.h"
#include "model/fabric_view.h"

namespace weft::analysis {

/// Devices whose links are up but which do not answer.
class SilenceWatch {
 public:
  explicit SilenceWatch(IncidentBook& book) : book_(book) {}

  /// `disturbed` is when the topology last changed: until the subnet manager has rerouted, devices
  /// far from the change may be out of reach.
  void on_sweep(const FabricView& view, Time disturbed);

 private:
  struct Silence {
    Time since;
    unsigned sweeps = 0;
  };

  IncidentBook& book_;
  std::map<Guid, Silence> silent_;
};

}  // namespace weft::analysis
