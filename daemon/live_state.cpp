#include "daemon/live_state.h"

#include <algorithm>

#include "analysis/attribution.h"
#include "model/report_traffic.h"

namespace weft::daemon {
namespace {

using Clock = std::chrono::steady_clock;

Attribution attribute_now(const FabricView& view, const std::deque<SentSoFar>& history,
                          std::span<const analysis::SharedReport> reports, Time now) {
  std::vector<Time> sweep_ends;
  sweep_ends.reserve(history.size());
  for (const SentSoFar& sent : history) sweep_ends.push_back(sent.at);
  const analysis::Windows windows = analysis::choose_windows(now, sweep_ends, reports);

  std::vector<double> counted(view.topology().port_count());
  if (windows.compared.from < windows.compared.to) {
    const auto& first = *std::ranges::find(history, windows.compared.from, &SentSoFar::at)->bytes;
    const auto& last = *std::ranges::find(history, windows.compared.to, &SentSoFar::at)->bytes;
    std::ranges::transform(last, first, counted.begin(), std::minus{});
  }
  return analysis::attribute(*view.layout, *view.routes, analysis::job_flows(reports, windows),
                             counted);
}

}  // namespace

FabricTracker& LiveState::tracker(const std::string& fabric) {
  return fabrics_.try_emplace(fabric, fabric, naming_).first->second;
}

void LiveState::adopt(FabricTracker fabric) {
  const std::lock_guard lock{mutex_};
  const std::string name = fabric.view().name;
  fabrics_.insert_or_assign(name, std::move(fabric));
}

void LiveState::apply(const Record& record, Time now) {
  const std::lock_guard lock{mutex_};
  ++changes_;
  std::visit(
      [&]<typename Body>(const Body& body) {
        if constexpr (std::is_same_v<Body, NodeReport>) {
          keep(body, now);
        } else if constexpr (requires { body.fabric; }) {
          tracker(body.fabric).apply(body, now);
        }
      },
      record);
  while (!reports_.empty() && reports_.begin()->second->period.to < now - analysis::kRecent) {
    reports_.erase(reports_.begin());
  }
}

void LiveState::keep(const NodeReport& report, Time now) {
  if (report.period.from > now + analysis::kRecent) return;
  const auto traffic = std::make_shared<const NodeReport>(traffic_only(report));
  reports_[{report.period.to, report.job, report.step, report.host, report.period.from}] = traffic;
}

std::shared_ptr<const Naming> LiveState::naming() const {
  const std::lock_guard lock{mutex_};
  return naming_;
}

void LiveState::rename(Naming naming) {
  const std::lock_guard lock{mutex_};
  naming_ = std::make_shared<const Naming>(std::move(naming));
  for (auto& [name, fabric] : fabrics_) fabric.rename(naming_);
}

std::vector<analysis::SharedReport> LiveState::recent_reports() const {
  const std::lock_guard lock{mutex_};
  std::vector<analysis::SharedReport> reports;
  reports.reserve(reports_.size());
  for (const auto& [key, report] : reports_) reports.push_back(report);
  return reports;
}

std::vector<FabricView> LiveState::views() const {
  const std::lock_guard lock{mutex_};
  std::vector<FabricView> views;
  views.reserve(fabrics_.size());
  for (const auto& [name, fabric] : fabrics_) views.push_back(fabric.view());
  return views;
}

std::optional<FabricView> LiveState::view(const std::string& fabric) const {
  const std::lock_guard lock{mutex_};
  const auto found = fabrics_.find(fabric);
  return found == fabrics_.end() ? std::nullopt : std::optional{found->second.view()};
}

std::optional<FabricView> LiveState::attributed_view(const std::string& fabric, Time now) {
  const std::lock_guard one_at_a_time{attributing_};
  std::unique_lock lock{mutex_};
  const auto found = fabrics_.find(fabric);
  if (found == fabrics_.end()) return std::nullopt;
  FabricView view = found->second.view();

  // However many ask, attribution takes no more than a fifth of a core. Otherwise it is as fresh as
  // the data, and is redone each second as the window moves on.
  Attributed& cached = attributed_[fabric];
  const auto age = Clock::now() - cached.made;
  const bool current = cached.changes == changes_ && age < std::chrono::seconds{1};
  if (cached.layout != view.layout || (!current && age >= 4 * cached.cost)) {
    const std::deque<SentSoFar> history = found->second.history();
    const std::uint64_t changes = changes_;
    lock.unlock();

    const auto started = Clock::now();
    auto attribution =
        std::make_shared<const Attribution>(attribute_now(view, history, recent_reports(), now));
    cached = {view.layout, std::move(attribution), changes, Clock::now(), Clock::now() - started};
  }
  view.attribution = cached.attribution;
  return view;
}

}  // namespace weft::daemon
