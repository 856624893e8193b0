#pragma once

#include <optional>

#include "collectors/fabric/discovery.h"

namespace weft::fabric {

/// Keeps a survey true: by whole discoveries in the background, and at once by walks that ask only
/// about the ports in doubt. No change shows in the survey until a further walk has found nothing
/// to add, so a switch that dies goes in one piece, and a slow discovery cannot bring back what is
/// gone. It must live until the engine steps no more.
class Mapper {
 public:
  explicit Mapper(Engine& engine) : engine_(engine) {}

  /// Call after each step of the engine. Returns when it next needs to be called without one.
  Instant tend();

  /// Its topology is another object only when it has changed.
  const Survey& survey() const { return survey_; }

  /// Has the link at this port looked at.
  void doubt(PortId port) { survey_.add_link(port, doubts_); }
  /// Has the links of a route looked at.
  void doubt(const DirectedRoute& route) { survey_.add_route(route, doubts_); }
  /// Brings the next whole discovery forward.
  void hasten();

  /// False while the survey's routes may lead nowhere.
  bool sure() const { return survey_.topology && doubts_.empty() && !walk_ && !cut_off_; }

 private:
  void conclude(std::optional<Discovery>& discovery, bool whole);
  void publish(Survey survey);
  void note_cut_off();

  Engine& engine_;
  Survey survey_;
  bool cut_off_ = false;

  std::optional<Discovery> discovery_;
  Instant discovery_due_;
  Instant discovery_rested_;  ///< The soonest that hasten() may start the next.
  bool hastened_ = false;

  std::optional<Discovery> walk_;
  PortSet doubts_;                         ///< For the next walk.
  PortSet asked_;                          ///< By the walks since the last publication.
  std::shared_ptr<const Topology> draft_;  ///< What the walk under way started from.
  unsigned walks_ = 0;
};

}  // namespace weft::fabric
