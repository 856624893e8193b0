#include "collectors/fabric/mapper.h"

#include <algorithm>
#include <utility>

#include "runtime/log.h"

namespace weft::fabric {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

/// A link that never stops flapping must not keep the other changes back.
constexpr unsigned kMostWalks = 8;

/// It grows with the subnet, which keeps the average rate of SMPs about the same on any.
nanoseconds discovery_pause(const Topology& topology) {
  return std::max<nanoseconds>(5s, topology.port_count() * 1ms);
}

}  // namespace

Instant Mapper::tend() {
  if (walk_ && walk_->done()) conclude(walk_, false);
  if (!walk_ && discovery_ && discovery_->done()) conclude(discovery_, true);

  if (!walk_ && !doubts_.empty() && !cut_off_) {
    asked_ = doubts_;
    draft_ = survey_.topology;
    walk_.emplace(engine_, survey_, std::exchange(doubts_, {}));
  }
  if (!discovery_ && engine_.now() >= discovery_due_) {
    discovery_.emplace(engine_, survey_, std::nullopt,
                       survey_.topology ? Effort::kBackground : Effort::kFull);
  }
  return discovery_ ? Instant::max() : discovery_due_;
}

void Mapper::hasten() {
  // A discovery that is under way may have passed the place already.
  hastened_ = discovery_.has_value();
  discovery_due_ = std::min(discovery_due_, discovery_rested_);
}

void Mapper::conclude(std::optional<Discovery>& discovery, bool whole) {
  auto found = discovery->take();
  PortSet next = discovery->leads();
  discovery.reset();
  if (!found) return note_cut_off();

  if (whole) {
    if (std::exchange(cut_off_, false)) log::info("the local port works again");
    const nanoseconds pause = discovery_pause(*found->topology);
    discovery_rested_ = engine_.now() + pause / 10;
    discovery_due_ = std::exchange(hastened_, false) ? discovery_rested_ : engine_.now() + pause;
    draft_ = survey_.topology;
    asked_.clear();
  }
  PortSet changed = draft_ ? changed_ports(*draft_, *found->topology) : PortSet{};
  const bool nothing_new =
      changed.empty() && std::ranges::all_of(next, [&](PortId id) { return asked_.contains(id); });
  if (nothing_new || ++walks_ > kMostWalks) return publish(std::move(*found));

  next.merge(changed);
  asked_.insert(next.begin(), next.end());
  draft_ = found->topology;
  walk_.emplace(engine_, std::move(*found), std::move(next));
}

void Mapper::publish(Survey survey) {
  walks_ = 0;
  draft_.reset();
  if (survey.dead_ends.size() > survey_.dead_ends.size()) {
    log::warning(
        "{} links lead to a device that does not answer or that repeats another's GUID; "
        "--log-level debug names them",
        survey.dead_ends.size());
    hasten();  // It may only be starting up.
  }
  if (survey_.topology && *survey_.topology == *survey.topology) {
    survey.topology = survey_.topology;
  } else {
    log::info("found {} nodes and {} links", survey.topology->nodes().size(),
              survey.topology->port_count() / 2);
  }
  survey_ = std::move(survey);
}

void Mapper::note_cut_off() {
  if (!std::exchange(cut_off_, true)) log::warning("{}", local_port_failure().what());
  walks_ = 0;
  discovery_due_ = discovery_rested_ = engine_.now() + 1s;
}

}  // namespace weft::fabric
