#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/job.h"

namespace weft {

/// A place in the list of jobs, which stays put while jobs are added.
struct JobCursor {
  Time start;
  std::int64_t serial = 0;
};

struct JobSearch {
  std::optional<std::string> user;
  std::optional<std::string> host;
  std::optional<std::string> state;
  TimeRange during{Time{}, kLatestTime};  ///< Jobs that ran at some time within it.
  std::optional<JobCursor> after;
  std::uint32_t limit = 100;
};

struct JobPage {
  std::vector<Job> jobs;  ///< The latest start first.
  std::optional<JobCursor> next;
};

}  // namespace weft
