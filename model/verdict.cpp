#include "model/verdict.h"

#include <array>

namespace weft {

std::string_view to_string(Verdict verdict) {
  constexpr std::array<std::string_view, 6> kNames{"not_network", "other_job",   "own_pattern",
                                                   "placement",   "faulty_link", "cannot_tell"};
  return kNames.at(std::size_t(verdict));
}

Losses& Losses::operator+=(const Losses& more) {
  other_job += more.other_job;
  own_pattern += more.own_pattern;
  placement += more.placement;
  faulty_link += more.faulty_link;
  untraced += more.untraced;
  return *this;
}

Toll& Toll::operator+=(const Toll& more) {
  watched += more.watched;
  sending += more.sending;
  suffered += more.suffered;
  caused += more.caused;
  lost += more.lost;
  unreported += more.unreported;
  for (const auto& [job, blame] : more.culprits) {
    Blame& sum = culprits[job];
    if (blame.lost >= sum.lost) sum.basis = blame.basis;
    sum.lost += blame.lost;
  }
  return *this;
}

}  // namespace weft
