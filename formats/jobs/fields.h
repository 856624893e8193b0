#pragma once

#include <stdexcept>

#include "formats/jobs/listing.h"

// The values in a scheduler's record, whichever form it came in.

namespace weft::formats {

/// One record cannot be read, though the others may.
using BadRecord = std::invalid_argument;

/// A record of Slurm's, still as text. What it lacks is empty.
struct SlurmFields {
  std::string id;        ///< As people write it: `57`, `57_3`, `60+1`, `57.batch`, `57_[5-9]`.
  std::string other_id;  ///< Where there are two, one is the plain number.
  std::string array_id;
  std::string array_task;
  std::string het_id;
  std::string het_offset;
  std::string cluster;
  std::string restarts;
  std::string name;
  std::string user;
  std::string uid;
  std::string account;
  std::string partition;
  std::string hosts;
  std::string state;
  std::string start;
  std::string end;
  std::string elapsed;  ///< Gives the end where there is no other.
};

/// Throws BadRecord.
ListedJob slurm_job(const SlurmFields& fields);

/// From `CANCELLED by 123`, `CA` or, with its flags, `FAILED,COMPLETING`. Empty if it is no state.
std::string slurm_state(std::string_view text);

/// From a PBS job's Exit_status.
std::string pbs_final_state(int exit_status);
/// The job with this PBS id, such as `12[3].server.lab`: its cluster is `server`.
ListedJob pbs_job(const std::string& id);
/// From an exec_host such as `a/0*4+a/1*4+b/0*8`, each host once.
std::vector<std::string> pbs_hosts(std::string_view exec_host);

/// Empty unless the text is all digits.
std::optional<std::uint32_t> whole_number(std::string_view text);

/// Unix seconds, RFC 3339, or local time as Slurm or PBS writes it. Empty for 0 and for words
/// such as `Unknown`. Throws BadRecord.
std::optional<Time> scheduler_time(const std::string& text);

/// Adds what `read` returns, or else a warning that begins with `place`.
void add_record(JobListing& listing, const std::string& place, const auto& read) {
  try {
    listing.jobs.push_back(read());
  } catch (const BadRecord& cause) {
    listing.warnings.push_back(place + ": " + cause.what());
  }
}

}  // namespace weft::formats
