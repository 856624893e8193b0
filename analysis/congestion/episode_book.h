#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/congestion/findings.h"

namespace weft::analysis {

/// What has changed in a book.
struct EpisodeNews {
  std::vector<Episode> episodes;     ///< Each as it is now, open or just closed.
  std::vector<StandingTree> states;  ///< Trees that are new or have changed much.
};

/// Turns one fabric's sightings into episodes that do not flicker: a root must last to begin one,
/// and stay away for a while to end it.
class EpisodeBook {
 public:
  explicit EpisodeBook(std::string fabric) : fabric_(std::move(fabric)) {}

  /// Intervals come in order.
  EpisodeNews observe(TimeRange interval, std::span<const Sighting> sightings);
  /// For when the fabric is no longer seen.
  EpisodeNews close_all();

  /// The trees of the open episodes as they were last seen, the worst first.
  std::vector<StandingTree> standing() const;

 private:
  struct Entry {
    Episode episode;
    StandingTree latest;
    std::map<JobKey, std::pair<Time, Victim>> victims;  ///< As each was last seen, and when.
    std::optional<StandingTree> told;  ///< Empty until it has lasted long enough to be an episode.
  };

  static void keep_recent_victims(Entry& entry);

  std::string fabric_;
  std::map<PortId, Entry> entries_;
};

}  // namespace weft::analysis
