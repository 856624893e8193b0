#include "analysis/health/rate_watch.h"

#include <fmt/core.h>

#include "analysis/health/describe.h"
#include "analysis/health/outages.h"

namespace weft::analysis {
namespace {

double gigabits(BytesPerSecond rate) { return rate.value * 8 / 1e9; }

}  // namespace

void RateWatch::remember_losses(const FabricView& before, const FabricView& after) {
  const Topology& old = before.topology();
  for (const PortIndex link : before.layout->links) {
    const auto was = capacity(old.port(link).rate);
    const auto now = same_link_in(after.topology(), old, link);
    if (!was || (now && capacity(after.topology().port(*now).rate) >= was)) continue;
    const PortIndex end = link_end(old, link);
    const Former loss{old.port(end).peer, *was, after.discovered};
    Former& known = former_.try_emplace(old.id(end), loss).first->second;
    if (known.peer != loss.peer || known.capacity <= loss.capacity) known = loss;
  }
}

void RateWatch::on_topology(const FabricView* before, const FabricView& after) {
  if (before != nullptr) {
    remember_losses(*before, after);
  } else {
    for (const Event& open : book_.open(EventKind::kLinkDegraded)) {
      former_[open.subject] = {*open.peer, {*open.limit}, open.at};
    }
  }
  std::erase_if(former_, [&](const auto& entry) {
    return entry.second.until + policy_.forget_after < after.discovered;
  });

  const Topology& topology = after.topology();
  std::vector<Event> degraded;
  for (const PortIndex link : after.layout->links) {
    const PortIndex end = link_end(topology, link);
    const Port& port = topology.port(end);
    const auto actual = capacity(port.rate);
    if (!actual) continue;
    const auto former = former_.find(topology.id(end));
    auto expected = capacity(port.possible);
    std::string complaint;
    if (expected > actual) {
      complaint = fmt::format("both ends support {}; reseat or replace the cable",
                              to_string(port.possible));
    } else if (former != former_.end() && former->second.peer == port.peer &&
               former->second.capacity > *actual) {
      expected = former->second.capacity;
      complaint = fmt::format("it had {:.0f} Gb/s before; check the cable and both ports' settings",
                              gigabits(*expected));
    } else {
      continue;
    }
    degraded.push_back(about_link(
        *after.layout, end,
        {.kind = EventKind::kLinkDegraded,
         .at = after.discovered,
         .severity = Severity::kWarning,
         .message =
             fmt::format("{} runs at {} ({:.0f} Gb/s), but {}", link_name(*after.layout, end),
                         to_string(port.rate), gigabits(*actual), complaint),
         .value = actual->value,
         .limit = expected->value}));
  }
  book_.reconcile(EventKind::kLinkDegraded, degraded, after.discovered);
}

}  // namespace weft::analysis
