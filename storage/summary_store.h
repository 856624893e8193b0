#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/job_query.h"
#include "model/records.h"
#include "storage/job_store.h"

// Jobs' summaries, the links that they used, and the queue of those that need making again.

namespace weft::storage {

/// After the records are written, in the same transaction.
void note_news(Connection& sql, std::span<const Record* const> records);

/// Some of the jobs whose summaries are missing or out of date, those with news first. This and the
/// next three are for one thread of one weftd.
std::vector<JobSerial> summaries_due(Connection& sql, Time now, std::size_t most);

/// Takes the job off the queue. What is read after this in the transaction has all that was noted.
std::optional<Job> take_job_news(Connection& sql, JobSerial job);

/// Without the footprint and the congestion. Traffic that is coarser than what is stored, or covers
/// less, does not replace it: samples have been dropped since.
void save_summary(Connection& sql, JobSerial job, const JobSummary& summary,
                  std::optional<Time> due);

struct UsedLinks {
  std::map<std::string, std::vector<std::pair<PortId, PortId>>> by_fabric;  ///< Lower end first.
  std::vector<Guid> switches;
  Basis basis = Basis::kEstimated;
};

/// Adds to the job's links, because routes change. What agents reported replaces an estimate.
void save_footprint(Connection& sql, JobSerial job, const UsedLinks& used);

JobSummary load_summary(Connection& sql, JobSerial job);

}  // namespace weft::storage
