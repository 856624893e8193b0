#pragma once

#include <map>
#include <optional>

#include "analysis/verdict.h"
#include "daemon/fabric_tracker.h"
#include "daemon/job_board.h"

namespace weft {

/// weftd's diagnosis of one fabric, from records, with no database, thread or clock.
class RecordedDiagnosis {
 public:
  explicit RecordedDiagnosis(bool adaptive_routing) : diagnostician_("fabric", adaptive_routing) {}

  /// In the order of their times. A sweep runs a pass.
  void apply(Record record) {
    const auto batch = std::make_shared<Batch>();
    batch->records.push_back(std::move(record));
    board_.note(batch);
    std::visit([this](const auto& body) { note(body); }, batch->records[0]);
  }

  Congestion congestion() const { return diagnostician_.congestion(); }
  std::vector<StandingTree> trees() const { return congestion().trees; }
  const PortShares& latest_shares() const { return shares_; }

  std::vector<Episode> episodes() const {
    std::vector<Episode> all;
    all.reserve(episodes_.size());
    for (const auto& [identity, episode] : episodes_) all.push_back(episode);
    return all;
  }

  Judgement judgement(const JobKey& key) {
    Job job{.key = key, .start = now_};
    for (const auto& listed : board_.workload(now_).jobs) {
      if (listed->key == key) job = *listed;
    }
    const auto [in_mpi, alive] = rank_time_[key];
    return analysis::judge(job, {&tolls_[key], 1},
                           alive > Seconds{} ? std::optional{in_mpi / alive} : std::nullopt, now_);
  }

 private:
  struct RankTime {
    Seconds in_mpi{};
    Seconds alive{};
  };

  template <typename Other>
  void note(const Other&) {}
  void note(const TopologyRecord& record) { fabric_.apply(record, record.at); }
  void note(const RoutesRecord& record) { fabric_.apply(record, record.at); }

  void note(const NodeReport& report) {
    RankTime& time = rank_time_[report.job];
    for (const RankActivity& rank : report.ranks) {
      time.alive += report.period.length();
      time.in_mpi += time_in_mpi(rank);
    }
  }

  void note(const Sweep& sweep) {
    now_ = sweep.started;
    fabric_.apply(sweep, now_);
    auto pass = diagnostician_.examine(fabric_.view(), board_.workload(now_));
    if (!pass) return;
    for (const auto& [job, toll] : pass->tolls) tolls_[job] += toll;
    for (Episode& episode : pass->news.episodes)
      episodes_[{episode.during.from, episode.peak.root}] = episode;
    shares_ = std::move(pass->shares);
  }

  Time now_;
  daemon::FabricTracker fabric_{"fabric", std::make_shared<const Naming>()};
  daemon::JobBoard board_;
  analysis::Diagnostician diagnostician_;
  std::map<JobKey, Toll> tolls_;
  std::map<JobKey, RankTime> rank_time_;
  std::map<std::pair<Time, PortId>, Episode> episodes_;
  PortShares shares_;
};

}  // namespace weft
