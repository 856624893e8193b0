#pragma once

#include <string>
#include <vector>

#include "model/guid.h"
#include "model/job.h"

// What an admin wants to know before touching the hardware.

namespace weft {

struct CableEnd {
  PortId port;
  std::string name;
};

struct SuspectCable {
  CableEnd a;  ///< The lower PortId.
  CableEnd b;
  bool up = false;
  double score = 0;
  std::vector<std::string> reasons;
  std::vector<JobKey> jobs;
};

/// What losing some links does to a host or a job, the worst first.
enum class Effect : std::uint8_t { kCutOff, kLoseRail, kRerouted, kLoseBandwidth };

struct HurtJob {
  Job job;
  Effect effect = Effect::kCutOff;
};

/// Each host is in one list at most.
struct Impact {
  std::vector<std::string> cut_off;
  std::vector<std::string> lose_rail;
  std::vector<std::string> lose_bandwidth;
  std::vector<HurtJob> jobs;
};

}  // namespace weft
