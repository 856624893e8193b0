#pragma once

#include <map>
#include <vector>

#include "model/records.h"
#include "model/verdict.h"
#include "tests/bench/accuracy/case.h"

namespace weft::accuracy {

/// What Weft is told.
struct Mode {
  std::string_view name;
  bool adaptive = false;   ///< The fabric routes adaptively. Half the jobs then have an agent.
  bool announced = false;  ///< weftd's settings say so.
  bool reports = true;     ///< Agents' and nodes' reports are passed on.
};

inline constexpr std::array<Mode, 4> kModes{
    {{.name = "agents"},
     {.name = "counters", .reports = false},
     {.name = "adaptive", .adaptive = true, .announced = true},
     {.name = "unannounced", .adaptive = true}}};

struct Answer {
  std::vector<CongestionTree> trees;  ///< After the last sweep, the worst first.
  std::vector<Episode> episodes;
  std::map<PortId, Time> appeared;  ///< The first sweep after which each root was shown.
  std::map<JobId, Judgement> judgements;
};

/// From weftd's own analysis. It sees the records, and nothing else of the case.
Answer ask_weft(const std::vector<Record>& records, const Mode& mode);

inline JobId id_of(const JobKey& key) { return std::stoull(key.id); }

}  // namespace weft::accuracy
