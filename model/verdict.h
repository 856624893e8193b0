#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/congestion.h"

namespace weft {

enum class Verdict : std::uint8_t {
  kNotNetwork,
  kOtherJob,
  kOwnPattern,
  kPlacement,
  kFaultyLink,
  kCannotTell
};

std::string_view to_string(Verdict verdict);

/// Time that a job lost, by cause. Half its throughput for ten seconds is five seconds.
struct Losses {
  Seconds other_job{};  ///< Also traffic that belongs to no known job.
  Seconds own_pattern{};
  Seconds placement{};
  Seconds faulty_link{};
  Seconds untraced{};  ///< Its adapters waited, and no root was found.

  Seconds total() const { return other_job + own_pattern + placement + faulty_link + untraced; }
  Losses& operator+=(const Losses& more);
};

/// What congestion cost one job on one fabric. It is kept for as long as the job is.
struct Toll {
  struct Blame {
    Seconds lost{};
    Basis basis = Basis::kEstimated;
  };

  Seconds watched{};   ///< How long it was diagnosed, with its links' counters known.
  Seconds sending{};   ///< The part of that in which it used the fabric.
  Seconds suffered{};  ///< How long it was a victim of any tree.
  Seconds caused{};    ///< How long it was a culprit of any tree that had other victims.
  Losses lost;
  std::map<JobKey, Blame> culprits;  ///< Their parts of `lost.other_job`.
  Seconds
      unreported{};  ///< The part of `lost` in traffic that no agent told of, such as storage's.

  Toll& operator+=(const Toll& more);
};

struct Judgement {
  Verdict verdict = Verdict::kCannotTell;
  std::vector<Culprit> culprits;   ///< The largest first. Empty unless the verdict is kOtherJob.
  std::optional<double> slowdown;  ///< The fraction of its time that the network cost it.
  double coverage = 0;             ///< The fraction of its life that was diagnosed.
  Toll toll;                       ///< On the fabric where it lost most.
  std::string missing;             ///< For kCannotTell: what data is lacking, as a sentence.
};

}  // namespace weft
