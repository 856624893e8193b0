#pragma once

#include <vector>

#include "formats/jobs/listing.h"
#include "model/job.h"

namespace weft::scheduler {

/// What a scheduler's records have to tell weftd.
struct JobNews {
  /// One for each attempt that has started, the earliest first. A heterogeneous job is one job.
  std::vector<JobEvent> events;
  /// What belongs on a JobRoster, if the records are the whole of a queue.
  std::vector<JobKey> in_queue;
  std::size_t never_started = 0;
  std::size_t steps = 0;
  /// Jobs with no record of their own, which were pieced together from their steps.
  std::size_t from_steps = 0;
};

JobNews news_in(const std::vector<formats::ListedJob>& records);

/// Makes a job that a hook or a record knows as component `60+1` a part of job 60, as its tasks
/// see it. Any other alias is only added.
void give_alias(JobEvent& event, const std::string& alias);

}  // namespace weft::scheduler
