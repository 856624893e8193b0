#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/verdict.h"
#include "tests/bench/accuracy/case.h"

// What really happened in a case, found by playing it again with something taken away.

namespace weft::accuracy {

struct TrueRoot {
  PortId port;
  RootKind kind = RootKind::kOversubscribed;
  double held_back = 0;  ///< Bytes a second that the flows across it could not send.
  bool worst = false;    ///< It holds back most, or cannot be told from the one that does.
};

struct TrueJob {
  double loss = 0;       ///< Of its throughput, over its life.
  double late_gain = 0;  ///< In the last seconds, when the culprits are taken away.
  /// The remedy that gains it most, and any other that gains nearly as much.
  std::vector<Verdict> verdicts;
};

/// Roots, culprits and victims are those of the last three seconds. Verdicts cover a job's life.
struct Truth {
  std::vector<TrueRoot> roots;   ///< The worst first.
  std::set<JobId> top_culprits;  ///< More than one if there is a tie.
  std::set<JobId> victims;
  std::map<JobId, TrueJob> jobs;
};

/// Empty if the case is not what it was drawn to be: congested with no victim, or healthy with one.
std::optional<Truth> find_truth(const Case& drawn);

}  // namespace weft::accuracy
