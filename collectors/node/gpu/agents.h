#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "collectors/node/launches.h"

namespace weft::node {

class GpuSegmentReader;

/// The processes on this host that have a GPU agent, reported by job. It is used as Launches is.
class GpuAgents {
 public:
  using Numbers = std::function<std::optional<std::int32_t>(const std::string& uuid)>;

  GpuAgents(std::string host, Launches::Ship ship, Numbers numbers);
  ~GpuAgents();

  /// Whether the segment is a GPU agent's. Throws BadSegment.
  static bool takes(int segment);
  /// Throws BadSegment. A resumed agent's totals so far count as reported.
  Launches::Ticket admit(std::uint32_t uid, pid_t pid, int segment, bool resumed, Time now);

  void report_all(Time now) { report(now, false); }
  void report_ended(Time now) { report(now, true); }

 private:
  struct Agent {
    std::unique_ptr<GpuSegmentReader> reader;
    std::weak_ptr<const Launches::Presence> presence;
  };

  struct Group {
    GpuReport blank;  ///< Its period begins where the last report's ended.
    std::vector<Agent> agents;
  };

  using Key = std::pair<std::uint32_t, JobKey>;  ///< With the user.

  std::shared_ptr<reader::Allowance> allowance_of(std::uint32_t uid);
  void report(Time now, bool ended_only);
  static void add_reports(Group& group, Time now, std::vector<Record>& records);

  std::string host_;
  Launches::Ship ship_;
  Numbers numbers_;
  std::shared_ptr<reader::Allowance> node_allowance_;
  std::map<std::uint32_t, std::weak_ptr<reader::Allowance>> user_allowances_;
  std::map<Key, Group> groups_;
};

}  // namespace weft::node
