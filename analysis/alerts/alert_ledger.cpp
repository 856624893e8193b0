#include "analysis/alerts/alert_ledger.h"

#include <algorithm>

namespace weft::analysis {
namespace {

bool owes_firing(const AlertRecord& record, const std::string& receiver) {
  return record.announced && !record.settled && !record.told_firing.contains(receiver);
}

bool owes_ending(const AlertRecord& record, const std::string& receiver) {
  return record.announced && !record.settled && record.alert.ended &&
         !record.told_ending.contains(receiver);
}

std::size_t notices_owed(const AlertRecord& record, const std::string& receiver) {
  return std::size_t{owes_firing(record, receiver)} + std::size_t{owes_ending(record, receiver)};
}

}  // namespace

AlertLedger::AlertLedger(const std::vector<std::string>& receivers,
                         std::vector<AlertRecord> stored) {
  for (const std::string& receiver : receivers) given_up_[receiver] = 0;
  for (AlertRecord& record : stored) {
    Entry& entry = entries_[key_of(record.alert)];
    entry.record = std::move(record);
    settle_if_paid(entry);
  }
}

void AlertLedger::update(const std::vector<Alert>& changes, const Triage& triage, Time now) {
  for (const Alert& alert : changes) {
    Entry& entry = entries_[key_of(alert)];
    entry.record.alert = alert;
    entry.held_until = now + kWaitForStorage;
    ++entry.version;
    settle_if_paid(entry);
  }
  for (auto place = entries_.begin(); place != entries_.end();) {
    Entry& entry = place->second;
    const Alert& alert = entry.record.alert;
    if (!alert.ended && !entry.record.announced && !triage.is_silenced(alert, now)) {
      entry.record.announced = true;
      ++entry.version;
    }
    const bool crowded_out = alert.ended && entries_.size() > kMostEntries;
    if (crowded_out || (alert.ended && now - *alert.ended > kLongestDebt)) give_up(entry);
    place = crowded_out ? entries_.erase(place) : std::next(place);
  }
}

void AlertLedger::settle_if_paid(Entry& entry) const {
  AlertRecord& record = entry.record;
  const auto is_owed = [&](const auto& receiver) { return owes_ending(record, receiver.first); };
  if (record.settled || !record.alert.ended || std::ranges::any_of(given_up_, is_owed)) return;
  record.settled = true;
  ++entry.version;
}

void AlertLedger::give_up(Entry& entry) {
  if (entry.record.settled) return;
  for (auto& [receiver, count] : given_up_) count += notices_owed(entry.record, receiver);
  entry.record.settled = true;
  ++entry.version;
}

std::vector<Notice> AlertLedger::due(const std::string& receiver, std::size_t most,
                                     Time now) const {
  std::vector<Notice> notices;
  for (const auto& [key, entry] : entries_) {
    if (notices.size() >= most) break;
    if (notices_owed(entry.record, receiver) == 0) continue;
    // Nothing overtakes: a later alert may be about the same thing.
    if (now < entry.held_until) break;
    if (owes_firing(entry.record, receiver)) notices.push_back({entry.record.alert, false});
    if (owes_ending(entry.record, receiver)) notices.push_back({entry.record.alert, true});
  }
  return notices;
}

void AlertLedger::discharge(const std::string& receiver, const Notice& notice) {
  const auto found = entries_.find(key_of(notice.alert));
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  auto& told = notice.of_ending ? entry.record.told_ending : entry.record.told_firing;
  if (told.insert(receiver).second) ++entry.version;
  settle_if_paid(entry);
}

std::vector<Notice> AlertLedger::standing(const std::string& receiver) const {
  std::vector<Notice> notices;
  for (const auto& [key, entry] : entries_) {
    const AlertRecord& record = entry.record;
    if (!record.alert.ended && record.told_firing.contains(receiver))
      notices.push_back({record.alert});
  }
  return notices;
}

std::vector<AlertLedger::Unstored> AlertLedger::unstored() const {
  std::vector<Unstored> changed;
  for (const auto& [key, entry] : entries_) {
    if (entry.version != entry.stored_version) changed.push_back({entry.record, entry.version});
  }
  return changed;
}

void AlertLedger::mark_stored(const std::vector<Unstored>& stored) {
  for (const auto& [record, version] : stored) {
    const auto found = entries_.find(key_of(record.alert));
    if (found == entries_.end()) continue;
    Entry& entry = found->second;
    entry.stored_version = version;
    if (record.alert.ended == entry.record.alert.ended) entry.held_until = {};
    if (record.settled && version == entry.version) entries_.erase(found);
  }
}

const AlertRecord* AlertLedger::record_of(const Alert& alert) const {
  const auto found = entries_.find(key_of(alert));
  return found == entries_.end() ? nullptr : &found->second.record;
}

AlertLedger::Debt AlertLedger::debt(const std::string& receiver) const {
  Debt debt{.given_up = given_up_.at(receiver)};
  for (const auto& [key, entry] : entries_) debt.waiting += notices_owed(entry.record, receiver);
  return debt;
}

}  // namespace weft::analysis
