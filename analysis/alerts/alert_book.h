#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/alert.h"

namespace weft::analysis {

class Subjects;

/// Takes alerts from pending to firing to ended. An unknown reading neither fires one nor clears
/// it. It has no clock: durations are those of the readings. For one thread at a time.
class AlertBook {
 public:
  struct Counts {
    std::size_t pending = 0;
    std::size_t firing = 0;
    std::size_t omitted = 0;  ///< Bad readings beyond the rule's most alerts.
  };

  /// Takes up one that was firing when weftd last stopped.
  void adopt(Alert alert, Time now);

  /// Ends the alerts whose rule is not among these, or now watches something else.
  void keep_only(std::span<const AlertRule> rules, Time now);

  void judge(const AlertRule& rule, const std::string& fabric, const Subjects& subjects, Time at);

  /// For when a fabric's readings have stopped: what was about to fire or clear starts over.
  void lose_sight(const std::string& fabric, AlertScope scope);

  /// Ends the alerts that have had no reading for that long.
  void expire(Milliseconds patience, Time now);

  /// Those that have fired or ended since the last call, in order.
  std::vector<Alert> take_changes() { return std::exchange(changes_, {}); }

  /// Pending and firing.
  std::vector<Alert> open() const;
  Counts counts(const std::string& rule) const;

 private:
  struct Tracked {
    Alert alert;
    Time last_read;
    std::optional<Time> calm_since;
    Time may_be_missing_until;
  };

  struct Group {
    std::vector<Tracked> alerts;
    std::size_t omitted = 0;
  };

  // Each of these three returns false if the alert is to be dropped.
  bool follow(Tracked& tracked, const AlertRule& rule, const Subjects& subjects,
              std::size_t subject, Time at);
  bool calm(Tracked& tracked, const AlertRule& rule, AlertEnding ending, Time at);
  bool end(Tracked& tracked, AlertEnding ending, Time at);

  std::map<std::pair<std::string, std::string>, Group> groups_;  ///< By rule and fabric.
  std::vector<Alert> changes_;
};

}  // namespace weft::analysis
