#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "collectors/node/lustre.h"
#include "collectors/node/usage_meter.h"
#include "model/records.h"

namespace weft::node {

/// Reports what the kernel knows: each job's CPU, memory and Lustre I/O, and the host's adapters.
/// It has a thread of its own, because a file in /proc can block and ranks must not wait for it.
class HostWatch {
 public:
  struct Settings {
    NodeIdentity node;
    std::string proc = "/proc";
    std::string sys = "/sys";
    std::chrono::nanoseconds interval = std::chrono::seconds{10};
  };

  /// `ship` is called on that thread, for the last time as this is destroyed.
  HostWatch(Settings settings, std::function<void(std::vector<Record>)> ship);

  /// Call it as a rank greets and as it hangs up, on any thread.
  void sight_rank(pid_t pid, const JobClaim& claim, std::uint32_t rank);

 private:
  void run(const std::stop_token& stop);
  void report_adapters(Time now);
  void report_usage(UsageMeter& meter, Time now);

  Settings settings_;
  std::function<void(std::vector<Record>)> ship_;
  ProcessTable table_;
  LustreMeter lustre_;
  HostAdapters adapters_;  ///< As last reported.
  Time adapters_read_;
  std::map<std::uint32_t, std::string> names_;  ///< Of the users in the last report.

  std::mutex mutex_;
  std::vector<RankSighting> sightings_;
  std::jthread thread_;
};

}  // namespace weft::node
