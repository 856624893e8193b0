#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "formats/jobs/listing.h"

// The ways to ask a scheduler about its jobs. Everything here throws Failure or FormatError.

namespace weft::scheduler {

struct Source {
  enum class Scope : std::uint8_t {
    kWholeQueue,   ///< A job that it does not list is over.
    kPartOfQueue,  ///< Some jobs are hidden from this user.
    kHistory,      ///< Accounting, which may lag behind the queue.
  };

  std::string name;
  std::string cluster;  ///< Empty if only the jobs tell.
  Scope scope;
  /// A history lists the jobs that ran at some time after `since`.
  std::function<formats::JobListing(Time since)> list;
};

/// A past moment as `now-SECONDS`, which Slurm reads alike in every time zone.
std::string relative_time(Time time);

/// Whether this host has the scheduler's commands and a configuration for them.
bool has_slurm();
bool has_pbs();

/// squeue, and then sacct if the cluster keeps accounts. An empty cluster is this host's own.
std::vector<Source> slurm_sources(const std::string& cluster);

struct RestAddress {
  std::string url;  ///< `http://HOST:PORT`, `https://...` or `unix:PATH`.
  /// Holds a token, with or without the `SLURM_JWT=` that `scontrol token` prints. If it is empty,
  /// that variable is used, and on a Unix socket no token is needed.
  std::filesystem::path token_file;
};

/// The controller, and then accounting if it is served, each by the newest API that is offered.
std::vector<Source> rest_sources(const RestAddress& address);

Source pbs_source();

}  // namespace weft::scheduler
