#pragma once

#include <map>
#include <string>
#include <tuple>

#include "web/self_routes.h"

namespace weft::daemon {

/// The senders that have reported lately, and what is wrong with them. For one thread at a time.
class SenderBook {
 public:
  /// Logs losses as they become known.
  void hear(SenderStatus status, Time now);

  /// Adds to the health's senders and problems.
  void describe(web::SelfHealth& health, Time now) const;

 private:
  struct Entry {
    SenderStatus status;
    Time last_seen;
    Time last_drop;
    Time last_damage;
  };

  static std::vector<web::Problem> problems_of(const Entry& entry, Time now);

  std::map<std::tuple<std::string, std::string, std::string>, Entry> entries_;
  Time pruned_;
};

}  // namespace weft::daemon
