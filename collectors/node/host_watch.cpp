#include "collectors/node/host_watch.h"

#include "collectors/node/adapters.h"
#include "collectors/node/user_name.h"
#include "runtime/clock.h"
#include "runtime/pause.h"

namespace weft::node {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostSightings = 1 << 16;
/// The driver may load after weft-node has started.
constexpr int kLooksBetweenAdapterReads = 6;
/// In case weftd has been given a new database.
constexpr auto kRepeatAdapters = 1h;

}  // namespace

HostWatch::HostWatch(Settings settings, std::function<void(std::vector<Record>)> ship)
    : settings_(std::move(settings)),
      ship_(std::move(ship)),
      table_(settings_.proc, settings_.node),
      // Lustre 2.12 moved its statistics to debugfs.
      lustre_({settings_.sys + "/kernel/debug/lustre/llite", settings_.proc + "/fs/lustre/llite"}),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void HostWatch::sight_rank(pid_t pid, const JobClaim& claim, std::uint32_t rank) {
  const auto process = table_.read(pid);
  const std::lock_guard lock{mutex_};
  if (process && sightings_.size() < kMostSightings) sightings_.push_back({*process, claim, rank});
}

void HostWatch::run(const std::stop_token& stop) {
  UsageMeter meter{table_, now()};
  lustre_.advance();
  bool goes_on = true;
  while (goes_on) {
    report_adapters(now());
    goes_on = pause_for(std::chrono::ceil<Milliseconds>(settings_.interval), stop);
    report_usage(meter, now());
  }
}

void HostWatch::report_adapters(Time now) {
  if (std::chrono::ceil<Milliseconds>(kLooksBetweenAdapterReads * settings_.interval) >
      abs(now - adapters_read_))
    return;
  adapters_read_ = now;
  auto found = read_adapters(settings_.sys + "/class/infiniband");
  const bool is_due = !found.empty() && abs(now - adapters_.at) > kRepeatAdapters;
  if (found == adapters_.adapters && !is_due) return;
  adapters_ = {settings_.node.host, now, std::move(found)};
  ship_({adapters_});
}

void HostWatch::report_usage(UsageMeter& meter, Time now) {
  std::vector<RankSighting> sightings;
  {
    const std::lock_guard lock{mutex_};
    sightings.swap(sightings_);
  }
  for (const RankSighting& sighting : sightings) meter.note(sighting);

  std::vector<Record> records;
  std::map<std::uint32_t, std::string> names;
  for (UsageReport& report : meter.look(now, lustre_.advance())) {
    const std::uint32_t uid = report.uid.value_or(0);
    if (!names_.contains(uid)) names_[uid] = user_name(uid);
    report.user = names[uid] = names_[uid];
    report.host = settings_.node.host;
    records.emplace_back(std::move(report));
  }
  names_ = std::move(names);
  if (!records.empty()) ship_(std::move(records));
}

}  // namespace weft::node
