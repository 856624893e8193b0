#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/verdict.h"

namespace weft {

/// The causes of lost time, by the names that labels and rules use.
inline constexpr std::array<std::pair<std::string_view, Seconds Losses::*>, 5> kLossCauses{{
    {"other_job", &Losses::other_job},
    {"own_pattern", &Losses::own_pattern},
    {"placement", &Losses::placement},
    {"faulty_link", &Losses::faulty_link},
    {"untraced", &Losses::untraced},
}};

/// What a job did on one fabric, and had done to it, during some time.
struct JobTally {
  Seconds watched{};  ///< The rest is unknown while this is zero.
  Losses lost;
  Seconds inflicted{};            ///< What other jobs lost because of it, added up.
  std::array<double, 4> bytes{};  ///< That entered the fabric, by Basis.

  JobTally& operator+=(const JobTally& more);
};

/// How a running job is doing on one fabric.
struct JobVitals {
  JobKey key;
  std::shared_ptr<const Job> listed;                       ///< Null if no scheduler spoke of it.
  std::vector<std::shared_ptr<const NodeReport>> reports;  ///< The latest of each launch and host.
  JobTally latest;                                         ///< During the last pass of diagnosis.
  JobTally total;                                          ///< Since weftd first saw it.

  std::string user() const;
  std::string name() const;
  std::vector<std::string> hosts() const;  ///< Sorted.
};

struct JobCensus {
  Time at;
  std::vector<JobVitals> jobs;  ///< In order of key.
};

/// Something about a running job that can be watched.
struct JobMetric {
  std::string_view name;
  bool is_fraction = true;
  std::optional<double> (*of)(const JobVitals&) = nullptr;
};

extern const std::array<JobMetric, 8> kJobMetrics;

/// Null if there is none of that name.
const JobMetric* find_job_metric(std::string_view name);

}  // namespace weft
