#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/time.h"

// What Slurm and PBS print about their jobs.

namespace weft::formats {

/// One record, as the scheduler has it. What the record does not say is empty.
struct ListedJob {
  std::string cluster;
  std::string id;
  bool is_step = false;  ///< Of the job `id`.
  std::string alias;     ///< `57_3` for an array's task, `60+1` for a heterogeneous component.
  std::optional<std::uint32_t> restarts;
  std::string name;
  std::string user;
  std::optional<std::uint32_t> uid;
  std::string account;
  std::string partition;
  std::vector<std::string> hosts;
  std::string state;  ///< Slurm's name for it, in lower case, also for PBS.
  /// Only a forecast while the job is pending, as `end` is while it runs.
  std::optional<Time> start;
  std::optional<Time> end;
};

struct JobListing {
  std::vector<ListedJob> jobs;
  std::vector<std::string> warnings;  ///< One for each record that could not be read.
};

/// Whether a file that begins so lists jobs, even in a form that read_jobs() refuses.
bool holds_jobs(std::string_view head);

/// Reads the JSON of sacct, squeue, slurmrestd and `qstat -f`, the tables of sacct and squeue, and
/// the records of `scontrol show job`. Times without a zone are local. Throws FormatError.
JobListing read_jobs(std::string_view saved);

/// A table whose first line is its header, and whose fields never hold `delimiter`.
JobListing read_job_table(std::string_view text, std::string_view delimiter);

}  // namespace weft::formats
