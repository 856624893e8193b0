#pragma once

#include <chrono>
#include <filesystem>
#include <mutex>
#include <thread>

#include "tools/sim/job_records.h"
#include "wire/sender.h"

namespace weft::sim {

/// Sends a scenario's job records to weftd as they fall due. It works on a thread and a copy of
/// the traffic of its own, so that it never delays a reply on the fabric.
class JobReporter {
 public:
  /// Begins at once. Destroying it ends the jobs that still run. Throws Failure.
  JobReporter(Traffic traffic, wire::ServerAddress server,
              std::chrono::steady_clock::time_point epoch);

  /// Tells it of a change in the fabric. From any thread.
  void follow(Elapsed moment, Traffic::Layout layout);

 private:
  /// A later run could make no use of this one's spool.
  class TemporaryFolder {
   public:
    TemporaryFolder();
    ~TemporaryFolder();
    const std::filesystem::path& path() const { return path_; }

   private:
    std::filesystem::path path_;
  };

  void run(const std::stop_token& stop);

  std::chrono::steady_clock::time_point epoch_;
  std::mutex mutex_;
  std::vector<std::pair<Elapsed, Traffic::Layout>> changes_;  ///< Guarded by `mutex_`.
  Traffic traffic_;
  JobRecords records_;
  TemporaryFolder spool_;
  wire::Sender sender_;
  std::jthread thread_;
};

}  // namespace weft::sim
