#include "model/job.h"

#include <algorithm>
#include <unordered_set>

#include "model/naming.h"

namespace weft {

void add_hosts(Job& job, const std::vector<std::string>& hosts) {
  // Every report of a large job comes this way, and its host is nearly always there.
  const auto is_listed = [&](const auto& host) {
    return std::ranges::binary_search(job.hosts, host);
  };
  if (std::ranges::all_of(hosts, is_listed)) return;
  std::unordered_set<std::string> listed;
  for (const auto& host : job.hosts) listed.insert(host_key(host));
  for (const auto& host : hosts) {
    if (listed.insert(host_key(host)).second) job.hosts.push_back(host);
  }
  std::ranges::sort(job.hosts);
}

}  // namespace weft
