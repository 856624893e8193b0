#include "model/job.h"

#include <algorithm>
#include <unordered_set>

#include "model/naming.h"

namespace weft {

void add_hosts(Job& job, const std::vector<std::string>& hosts) {
  std::unordered_set<std::string> listed;
  for (const auto& host : job.hosts) listed.insert(host_key(host));
  for (const auto& host : hosts) {
    if (listed.insert(host_key(host)).second) job.hosts.push_back(host);
  }
  std::ranges::sort(job.hosts);
}

}  // namespace weft
