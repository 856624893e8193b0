#include "daemon/job_finder.h"

#include <fmt/core.h>

#include "runtime/clock.h"
#include "storage/job_search.h"
#include "storage/summary_store.h"

namespace weft::daemon {
namespace {

/// A managed switch calls itself `MF0;leaf1:MQM8700/U1`.
bool is_called(std::string_view full, const std::string& name) {
  return full == name || full.starts_with("MF0;" + name + ':');
}

}  // namespace

JobPage JobFinder::search(const JobSearch& search) {
  return database_.transact(
      [&](storage::Connection& sql) { return storage::search_jobs(sql, search, now()); });
}

std::vector<Guid> JobFinder::switches_named(const std::string& name) {
  std::vector<Guid> found;
  for (const FabricView& view : live_.views()) {
    const auto nodes = view.topology().nodes();
    for (NodeIndex node = 0; node < nodes.size(); ++node) {
      if (nodes[node].kind == NodeKind::kSwitch && is_called(view.layout->names[node], name)) {
        found.push_back(nodes[node].guid);
      }
    }
  }
  return found;
}

JobSummary JobFinder::summary(const JobSelector& selector) {
  return database_.transact([&](storage::Connection& sql) {
    const auto job = storage::find_job(sql, selector);
    if (!job) throw web::HttpError(404, fmt::format("there is no job '{:.80}'", selector.id));
    return storage::load_summary(sql, job->serial);
  });
}

}  // namespace weft::daemon
