#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/alert.h"
#include "model/triage.h"

namespace weft::analysis {

/// One thing to tell a receiver.
struct Notice {
  Alert alert;
  bool of_ending = false;
};

/// Who is still owed word of which alert, and what the database has yet to learn of that. Each
/// receiver hears of an alert's firing once and then of its ending once, the oldest alert first, or
/// never if a silence covers all of it. For one thread at a time.
class AlertLedger {
 public:
  /// Beyond these, the notices of alerts that have ended are given up.
  static constexpr std::size_t kMostEntries = 20'000;
  static constexpr Milliseconds kLongestDebt = std::chrono::hours{24};
  /// A notice waits this long for its alert to be stored. Otherwise a crash could leave a receiver
  /// with an alert that weftd has forgotten, and so never ends.
  static constexpr Milliseconds kWaitForStorage = std::chrono::seconds{5};

  struct Unstored {
    AlertRecord record;
    std::uint64_t version = 0;
  };

  struct Debt {
    std::size_t waiting = 0;     ///< Notices.
    std::uint64_t given_up = 0;  ///< Notices, since weftd started.
  };

  /// `receivers` are their keys, and `stored` is what was unsettled when weftd last stopped.
  AlertLedger(const std::vector<std::string>& receivers, std::vector<AlertRecord> stored);

  /// `changes` are alerts that have fired or ended. Call it also with none, since silences end.
  void update(const std::vector<Alert>& changes, const Triage& triage, Time now);

  std::vector<Notice> due(const std::string& receiver, std::size_t most, Time now) const;
  /// The receiver has taken it, or never will.
  void discharge(const std::string& receiver, const Notice& notice);
  /// The alerts that the receiver knows of and that still fire, as notices to repeat.
  std::vector<Notice> standing(const std::string& receiver) const;

  std::vector<Unstored> unstored() const;
  void mark_stored(const std::vector<Unstored>& stored);

  /// Null for an alert that is pending, or settled and stored.
  const AlertRecord* record_of(const Alert& alert) const;
  Debt debt(const std::string& receiver) const;

 private:
  using Key = std::pair<Time, std::string>;

  struct Entry {
    AlertRecord record;
    std::uint64_t version = 0;
    std::uint64_t stored_version = 0;
    Time held_until;
  };

  static Key key_of(const Alert& alert) { return {alert.fired.value_or(Time{}), alert.id}; }
  void settle_if_paid(Entry& entry) const;
  void give_up(Entry& entry);

  std::map<std::string, std::uint64_t> given_up_;  ///< Has every receiver.
  std::map<Key, Entry> entries_;
};

}  // namespace weft::analysis
