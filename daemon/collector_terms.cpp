#include "daemon/collector_terms.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/log.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

/// Two senders' times may each be a second from weftd's.
constexpr Milliseconds kClockMargin = 2s;
/// A sweep that is older comes from a spool, and says nothing of its collector's health now.
constexpr Milliseconds kLive = 5s;
/// Before its first sweep a standby must discover the fabric, which takes long on a large one.
constexpr Milliseconds kTimeToDiscover = 3min;
/// So that the file is not written for every sweep.
constexpr Milliseconds kToldAhead = 30s;
constexpr std::size_t kMostTerms = 1000;

}  // namespace

CollectorTerms::CollectorTerms(std::filesystem::path file, std::function<Time()> clock)
    : file_(std::move(file)), clock_(std::move(clock)) {
  if (!std::filesystem::exists(file_)) return;
  std::istringstream text{read_file(file_)};
  while (!(text >> std::ws).eof()) {
    Term term;
    std::int64_t began = 0;
    std::int64_t ended = 0;
    std::int64_t told_until = 0;
    if (!(text >> term.fabric >> std::quoted(term.sender) >> began >> ended >> told_until)) {
      throw Failure(file_.string() + " is damaged", "stop any standby collector, and delete it");
    }
    term.began = from_unix_ms(began);
    term.ended = from_unix_ms(ended);
    term.told_until = from_unix_ms(told_until);
    terms_.push_back(std::move(term));
  }
}

CollectorTerms::Term* CollectorTerms::current_term(const std::string& fabric) {
  const auto found = std::ranges::find_if(
      terms_, [&](const Term& term) { return term.fabric == fabric && term.ended == kLatestTime; });
  return found == terms_.end() ? nullptr : &*found;
}

bool CollectorTerms::is_standby(const std::string& sender) const {
  return std::ranges::count(terms_, sender, &Term::sender) > 0;
}

bool CollectorTerms::lease(const std::string& fabric, const std::string& sender,
                           Milliseconds patience) {
  const std::lock_guard lock{mutex_};
  const Time now = clock_();
  Term* current = current_term(fabric);
  if (current != nullptr && current->sender == sender) {
    current->last_asked = now;
    return true;
  }

  const auto heard = last_sweeps_.find(fabric);
  const LastSweep last = heard == last_sweeps_.end() ? LastSweep{} : heard->second;
  Time since = std::max({started_, last.ended, current != nullptr ? current->began : Time{}});
  if (current != nullptr && current->told_until == current->began &&
      now - current->began < kTimeToDiscover) {
    since = std::max(since, current->last_asked);
  }
  if (now - since < std::max(patience, 3 * last.period)) return false;

  std::vector<Term> terms = terms_;
  if (current != nullptr) terms[current - terms_.data()].ended = now;
  terms.push_back({fabric, sender, now});
  if (terms.size() > kMostTerms) terms.erase(terms.begin());
  keep(std::move(terms));
  log::warning("a standby collector takes over fabric {}, which has gone unswept", fabric);
  return true;
}

bool CollectorTerms::may_tell(const std::string& sender, const std::string& fabric,
                              TimeRange when) const {
  bool in_own_term = false;
  for (const Term& term : terms_) {
    if (term.fabric != fabric) continue;
    if (term.sender == sender) {
      in_own_term = in_own_term || term.spans(when);
    } else if (when.to > term.began - kClockMargin && when.from < term.ended + kClockMargin) {
      return false;
    }
  }
  return in_own_term || !is_standby(sender);
}

bool CollectorTerms::admit(const std::string& sender, const Sweep& sweep) {
  const Time now = clock_();
  const auto length = std::chrono::ceil<Milliseconds>(sweep.duration);
  const Time ended = sweep.started + length;
  const Term* current = current_term(sweep.fabric);
  const bool usual = !is_standby(sender);
  // A collector whose own cable is out goes on sweeping, but reaches only its own port.
  const bool sees_fabric = sweep.samples.size() > 1;

  if (sees_fabric && (usual || (current != nullptr && current->sender == sender))) {
    LastSweep& last = last_sweeps_[sweep.fabric];
    if (ended > last.ended) last = {std::min(ended, now), std::max(sweep.interval, length)};
  }
  if (sees_fabric && usual && current != nullptr && ended > std::max(current->began, now - kLive)) {
    std::vector<Term> terms = terms_;
    terms[current - terms_.data()].ended = now;
    keep(std::move(terms));
    log::info("the collector of fabric {} is back, and relieves the standby", sweep.fabric);
  }
  if (sees_fabric && usual) give_back_untold(sweep);
  if (!may_tell(sender, sweep.fabric, {sweep.started, ended})) return false;
  if (!usual) note_told(sender, sweep.fabric, {sweep.started, ended});
  return true;
}

/// A standby may have died, or never swept at all, while the usual collector was spooling.
void CollectorTerms::give_back_untold(const Sweep& sweep) {
  const Time end = sweep.started - kClockMargin;
  const auto is_untold = [&](const Term& term) {
    return term.fabric == sweep.fabric && term.told_until <= end && end < term.ended;
  };
  if (std::ranges::none_of(terms_, is_untold)) return;
  std::vector<Term> terms = terms_;
  for (Term& term : terms) {
    if (is_untold(term)) term.ended = end;
  }
  keep(std::move(terms));
}

void CollectorTerms::note_told(const std::string& sender, const std::string& fabric,
                               TimeRange when) {
  const auto own = std::ranges::find_if(terms_, [&](const Term& term) {
    return term.fabric == fabric && term.sender == sender && term.spans(when);
  });
  if (own == terms_.end() || when.to <= own->told_until) return;
  std::vector<Term> terms = terms_;
  terms[own - terms_.begin()].told_until = when.to + kToldAhead;
  keep(std::move(terms));
}

Batch CollectorTerms::screen(Batch batch) {
  std::erase_if(batch.records, [&](const Record& record) {
    if (const auto* sweep = std::get_if<Sweep>(&record)) {
      const std::lock_guard lock{mutex_};
      return !admit(batch.sender, *sweep);
    }
    // Both see the same cabling, so it may come from either, unless one is cut off.
    const auto* map = std::get_if<TopologyRecord>(&record);
    if (map == nullptr || map->topology->nodes().size() > 1) return false;
    const std::lock_guard lock{mutex_};
    return !may_tell(batch.sender, map->fabric, {map->at, map->at});
  });
  return batch;
}

void CollectorTerms::keep(std::vector<Term> terms) {
  std::ostringstream text;
  for (const Term& term : terms) {
    text << term.fabric << ' ' << std::quoted(term.sender) << ' ' << unix_ms(term.began) << ' '
         << unix_ms(term.ended) << ' ' << unix_ms(term.told_until) << '\n';
  }
  write_private_file(file_, text.str(), Durability::kOnDisk);
  terms_ = std::move(terms);
}

}  // namespace weft::daemon
