#include "collectors/segment/reader/profile.h"

#include <algorithm>

#include "collectors/segment/reader/segment_reader.h"

namespace weft::reader {

bool is_profile(std::string_view head) {
  return head.starts_with(
      {reinterpret_cast<const char*>(&segment::kMagic), sizeof segment::kMagic});
}

std::string Profile::add(std::string_view contents) {
  if (!is_profile(contents)) throw BadSegment("it is not one of Weft's");
  if (contents.size() < sizeof(segment::Header)) throw BadSegment("it is cut short");
  if (contents.size() > segment::kLargestSegment) throw BadSegment("it is too large");
  std::vector<std::uint64_t> aligned(contents.size() / sizeof(std::uint64_t));
  std::memcpy(aligned.data(), contents.data(), aligned.size() * sizeof(std::uint64_t));
  SegmentReader reader{SegmentView{std::as_bytes(std::span{aligned})}, nullptr};

  RankActivity activity = reader.collect(reader.last_seen());
  activity.state = reader.finished() ? RankState::kFinished : RankState::kLost;
  // A lost rank's last sign of life may be older than its last calls.
  if (!reader.finished())
    activity.elapsed = std::max(
        activity.elapsed, std::min<std::chrono::nanoseconds>(
                              time_in_mpi(activity), activity.elapsed + std::chrono::days{1}));

  const RankIdentity& rank = reader.identity();
  const Time start = std::clamp<Time>(rank.started, Time{}, kLatestTime - std::chrono::years{100});
  const TimeRange period{
      start, start + std::chrono::floor<Milliseconds>(activity.elapsed) + Milliseconds{1}};
  const NodeReport blank{.job = rank.job,
                         .step = rank.step,
                         .host = rank.host.empty() ? "unknown" : rank.host,
                         .user = rank.user,
                         .program = rank.program,
                         .library = rank.library,
                         .world_size = rank.world_size,
                         .period = period,
                         .imported = true};
  NodeReport& report = reports_.try_emplace({rank.job, rank.step, blank.host}, blank).first->second;
  if (std::ranges::find(report.ranks, rank.rank, &RankActivity::rank) != report.ranks.end()) {
    return "another file has this rank of this launch, so this one is left out";
  }
  report.period = {std::min(report.period.from, period.from),
                   std::max(report.period.to, period.to)};
  std::ranges::move(reader.take_controls(), std::back_inserter(report.controls));
  report.ranks.push_back(std::move(activity));
  return reader.trouble();
}

std::vector<NodeReport> Profile::finish() && {
  std::vector<NodeReport> reports;
  reports.reserve(reports_.size());
  for (auto& [key, report] : reports_) {
    std::ranges::sort(report.ranks, {}, &RankActivity::rank);
    reports.push_back(std::move(report));
  }
  return reports;
}

}  // namespace weft::reader
