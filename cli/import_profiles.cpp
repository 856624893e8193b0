#include <fmt/core.h>

#include "cli/api.h"
#include "cli/importer.h"
#include "cli/profile_files.h"
#include "cli/terminal.h"
#include "collectors/segment/reader/profile.h"
#include "wire/codec.h"
#include "wire/spool.h"

namespace weft::cli {
namespace {

/// Whoever names another job for a profile speaks for its attempt and its owner too.
void assign(const Call& call, NodeReport& report) {
  if (call.has("--job") && call.text("--job") != report.job.id) {
    report.job = {.id = call.text("--job")};
    report.user.clear();
  }
  if (report.job.cluster.empty()) report.job.cluster = call.text("--cluster");
}

/// A batch for each host. What the server has already it passes over, so a broken import can be
/// repeated.
void send(const Call& call, std::vector<NodeReport> reports) {
  constexpr std::size_t kMostPeers = 1024;
  Api api{call.server};
  Batch batch{wire::new_sender_id(), 0};
  for (NodeReport& report : reports) {
    for (RankActivity& rank : report.ranks) cap_peers(rank.peers, report.world_size, kMostPeers);
    ++batch.sequence;
    batch.records.clear();
    batch.records.emplace_back(std::move(report));
    api.ingest(wire::encode(batch));
  }
}

void import_profiles(const Call& call, const std::vector<std::string>& paths) {
  std::vector<NodeReport> reports = read_profiles(paths);
  std::map<JobKey, std::size_t> ranks;
  for (NodeReport& report : reports) {
    assign(call, report);
    ranks[report.job] += report.ranks.size();
  }
  const bool stores = !call.has("--dry-run");
  if (stores) send(call, std::move(reports));

  std::vector<Json> jobs;
  for (const auto& [job, count] : ranks) {
    jobs.push_back(Json::object(
        {{"id", job.id}, {"cluster", job.cluster}, {"attempt", job.attempt}, {"ranks", count}}));
    if (call.json) continue;
    print_line(fmt::format("{} the MPI profile of {} of job {}{}", stores ? "Imported" : "Read",
                           counted(count, "rank"), job.id, stores ? "" : ", and stored nothing"));
  }
  if (call.json) print_json(Json::object({{"stored", stores}, {"profiles", jobs}}));
}

}  // namespace

Importer profiles_importer() {
  return {[](const std::string& path, std::string_view head) {
            return reader::is_profile(head) || path.ends_with(".weft");
          },
          import_profiles};
}

}  // namespace weft::cli
