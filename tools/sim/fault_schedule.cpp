#include "tools/sim/fault_schedule.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/failure.h"
#include "runtime/log.h"

namespace weft::sim {
namespace {

const FaultKinds& all_kinds() {
  static const FaultKinds kKinds = [] {
    FaultKinds kinds = link_faults();
    kinds.merge(device_faults());
    kinds.merge(counter_faults());
    kinds.merge(routing_faults());
    kinds.merge(traffic_faults());
    return kinds;
  }();
  return kKinds;
}

Effect read_effect(const std::string& kind, FaultKeys& keys) {
  const auto found = all_kinds().find(kind);
  if (found != all_kinds().end()) return found->second(keys);
  std::set<std::string_view> names{"end", "link-up", "switch-up"};
  for (const auto& [name, read] : all_kinds()) names.insert(name);
  throw Failure(fmt::format("no fault is called '{}'", kind),
                fmt::format("use {}", fmt::join(names, ", ")));
}

/// The failure with the fault's place ahead of its cause.
Failure placed(const Fault& fault, const Failure& failure) {
  const std::string message = failure.what();
  const auto split = message.rfind("; ");
  return {fault.place + message.substr(0, split), message.substr(split + 2)};
}

bool intersect(const std::vector<std::uint32_t>& a, const std::vector<std::uint32_t>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

}  // namespace

FaultSchedule::FaultSchedule(Fabric& fabric, Traffic& traffic, CounterBank& counters,
                             Elapsed manager_delay)
    : fabric_(fabric), traffic_(traffic), counters_(counters), manager_delay_(manager_delay) {
  for (const Fault& fault : traffic.scenario().faults) {
    try {
      auto [at, entry] = prepare(fault);
      if (at == Elapsed{}) {
        begin(std::move(entry));
      } else {
        waiting_.emplace(at, std::move(entry));
      }
    } catch (const Failure& failure) {
      throw placed(fault, failure);
    }
  }
  has_started_ = true;
}

std::pair<Elapsed, FaultSchedule::Entry> FaultSchedule::prepare(const Fault& fault) const {
  FaultKeys keys{fault, fabric_};
  Entry entry{.fault = fault, .ends = read_ending(fault, keys)};
  if (!entry.ends) entry.effect = read_effect(fault.kind, keys);
  entry.duration = entry.effect.usual_duration;
  if ((entry.effect.hold || entry.effect.end) && keys.has("duration")) {
    entry.duration = keys.duration("duration");
  }
  const Elapsed at = keys.duration("at", Elapsed{});
  keys.refuse_unread();
  return {at, std::move(entry)};
}

std::function<bool(const FaultSchedule::Entry&)> FaultSchedule::read_ending(const Fault& fault,
                                                                            FaultKeys& keys) const {
  if (fault.kind == "link-up") {
    std::vector<PortIndex> ends;
    for (const PortIndex port : keys.links()) {
      ends.insert(ends.end(), {port, fabric_.topology().peer(port)});
    }
    return [ends](const Entry& entry) { return intersect(entry.effect.links_down, ends); };
  }
  if (fault.kind == "switch-up") {
    return [nodes = keys.nodes()](const Entry& entry) {
      return intersect(entry.effect.nodes_down, nodes);
    };
  }
  if (fault.kind != "end") return {};
  std::map<std::string, std::string> wanted;
  for (const char* const key : {"fault", "node", "port"}) {
    if (keys.has(key)) wanted[key] = fault.keys.at(key);
  }
  if (keys.has("fault") && !all_kinds().contains(wanted["fault"])) {
    keys.unfit("fault", "a kind of fault, such as link-down");
  }
  return [wanted](const Entry& entry) {
    auto own = entry.fault.keys;
    own["fault"] = entry.fault.kind;
    return std::ranges::includes(own, wanted);
  };
}

void FaultSchedule::inject(const Fault& fault, Elapsed now) {
  advance_to(now);
  auto [at, entry] = prepare(fault);
  now_ = std::max(now_, now);
  if (at == Elapsed{}) {
    traffic_.advance_to(now_);
    begin(std::move(entry));
  } else {
    waiting_.emplace(now_ + at, std::move(entry));
  }
}

Elapsed FaultSchedule::next_due() const {
  return std::min(
      {next_due_, sweep_due_, waiting_.empty() ? Elapsed::max() : waiting_.begin()->first});
}

void FaultSchedule::advance_to(Elapsed now) {
  while (next_due() <= now) {
    now_ = next_due();
    traffic_.advance_to(now_);
    end_if([&](const Entry& entry) {
      return entry.duration && entry.began + *entry.duration <= now_;
    });
    settle();
    while (!waiting_.empty() && waiting_.begin()->first <= now_) {
      Entry entry = std::move(waiting_.extract(waiting_.begin()).mapped());
      const std::string place = entry.fault.place;
      try {
        begin(std::move(entry));
      } catch (const Failure& failure) {
        log::warning("{}a fault is left out: {}", place, failure.what());
      }
    }
  }
}

void FaultSchedule::begin(Entry entry) {
  if (entry.ends && end_if(entry.ends) == 0) {
    throw Failure("no such fault is in force", "name it as it was named when it began");
  }
  if (entry.effect.begin) entry.effect.begin(fabric_, counters_);
  entry.began = now_;
  if (entry.effect.hold || entry.effect.end) in_force_.push_back(std::move(entry));
  settle();
}

std::size_t FaultSchedule::end_if(const std::function<bool(const Entry&)>& is_over) {
  std::size_t ended = 0;
  // The latest first, so that LIDs go back the way they came.
  for (auto entry = in_force_.end(); entry != in_force_.begin();) {
    if (!is_over(*--entry)) continue;
    try {
      if (entry->effect.end) entry->effect.end(fabric_, counters_);
    } catch (const Failure& failure) {
      log::warning("{}a fault cannot be undone: {}", entry->fault.place, failure.what());
    }
    entry = in_force_.erase(entry);
    ++ended;
  }
  return ended;
}

void FaultSchedule::settle() {
  Conditions conditions;
  conditions.devices.resize(fabric_.topology().nodes().size());
  next_due_ = Elapsed::max();
  for (const auto& [fault, effect, duration, began, ends] : in_force_) {
    if (effect.hold) effect.hold(conditions, now_ - began);
    if (duration) next_due_ = std::min(next_due_, began + *duration);
    if (effect.next_change)
      next_due_ = std::min(next_due_, began + effect.next_change(now_ - began));
  }
  const bool reroutes = conditions.favourites != fabric_.conditions().favourites;
  for (const auto [port, was_lost] : fabric_.impose(std::move(conditions))) {
    if (was_lost && has_started_) counters_.count_one(port, Counter::kLinkDowned);
    counters_.note_width(port);
  }
  counters_.set_error_rates(fabric_.conditions().errors);

  if (fabric_.awaits_sweep()) {
    sweep_due_ = std::min(sweep_due_, has_started_ ? now_ + manager_delay_ : now_);
  }
  if (reroutes || sweep_due_ <= now_) fabric_.sweep();
  if (!fabric_.awaits_sweep()) sweep_due_ = Elapsed::max();
  traffic_.adopt(traffic_.lay_out(fabric_));
  if (on_change) on_change();
}

}  // namespace weft::sim
