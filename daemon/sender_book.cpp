#include "daemon/sender_book.h"

#include <algorithm>

#include "runtime/log.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

/// A sender reports every 30 s at least.
constexpr auto kSilence = 2min;
constexpr auto kForgetAfter = 24h;
constexpr auto kLossIsNews = 1h;
constexpr auto kLongWait = 30s;
constexpr auto kNotableSkew = 1s;
constexpr std::size_t kMostSenders = 1 << 17;

std::string name_of(const SenderStatus& status) { return status.program + " on " + status.host; }

}  // namespace

void SenderBook::hear(SenderStatus status, Time now) {
  if (now - pruned_ > 1min) {
    std::erase_if(entries_, [&](const auto& e) { return now - e.second.last_seen > kForgetAfter; });
    pruned_ = now;
  }
  const std::tuple key{status.program, status.host, status.spool};
  if (entries_.size() >= kMostSenders && !entries_.contains(key)) return;
  Entry& entry = entries_[key];
  // A restart begins the counts again, so any other number than the last is news.
  if (status.dropped > 0 && status.dropped != entry.status.dropped) {
    if (now - entry.last_drop > 1min) log::warning("{} is dropping batches", name_of(status));
    entry.last_drop = now;
  }
  if (status.damaged > 0 && status.damaged != entry.status.damaged) entry.last_damage = now;
  entry.status = std::move(status);
  entry.last_seen = now;
}

std::vector<web::Problem> SenderBook::problems_of(const Entry& entry, Time now) {
  const SenderStatus& status = entry.status;
  std::vector<web::Problem> problems;
  const auto add = [&](const char* kind, Severity severity, const std::string& what) {
    problems.push_back({kind, severity, name_of(status), name_of(status) + what});
  };
  if (status.dropped > 0 && now - entry.last_drop < kLossIsNews) {
    add("dropped", Severity::kCritical,
        fmt::format(" had no room for its oldest batches, and dropped {}; raise WEFT_SPOOL_LIMIT",
                    status.dropped));
  }
  if (status.damaged > 0 && now - entry.last_damage < kLossIsNews) {
    add("damaged", Severity::kWarning,
        fmt::format(" had damaged batches in its spool, and lost {}; check the disk under {}",
                    status.damaged, status.spool));
  }
  if (status.leaving) return problems;
  if (now - entry.last_seen > kSilence) {
    add("silent", Severity::kWarning, " has stopped reporting; check that it runs");
    return problems;
  }
  if (!status.disk_error.empty()) {
    add("disk", Severity::kCritical,
        fmt::format(" cannot write to {}: {}; until that is mended, its batches wait in memory",
                    status.spool, status.disk_error));
  }
  if (status.longest_wait > kLongWait) {
    add("backlog", Severity::kWarning,
        fmt::format(" is {:.0f} s behind, with a backlog of {}; its log says why",
                    Seconds{status.longest_wait}.count(), status.waiting_batches));
  }
  if (status.skew && abs(*status.skew) > kNotableSkew) {
    add("skew", Severity::kWarning,
        fmt::format(" has a clock {:.1f} s {} weftd's, and corrects for it; check NTP on both",
                    Seconds{abs(*status.skew)}.count(), *status.skew > 0s ? "ahead of" : "behind"));
  }
  return problems;
}

void SenderBook::describe(web::SelfHealth& health, Time now) const {
  std::vector<web::KnownSender> untroubled;
  for (const auto& [key, entry] : entries_) {
    const auto problems = problems_of(entry, now);
    if (problems.empty() && entry.status.leaving) continue;
    (problems.empty() ? untroubled : health.senders)
        .push_back({entry.status, entry.last_seen, now - entry.last_seen > kSilence});
    std::ranges::copy(problems, std::back_inserter(health.problems));
  }
  std::ranges::move(untroubled, std::back_inserter(health.senders));
}

}  // namespace weft::daemon
