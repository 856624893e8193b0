#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "model/records.h"
#include "web/lease_routes.h"

namespace weft::daemon {

/// Sees that each moment of a fabric is told by one collector. Samples of two would interleave, and
/// with their clocks a little apart a counter would seem to fall and rise again.
///
/// A standby gets a term when the fabric has gone unswept, which ends when the usual collector is
/// heard again. Sweeps count by when they were made, so it does not matter how late a spool
/// arrives. The part of a term that the standby has not told goes to the usual collector if that
/// tells it first. The terms are in a file, as they are needed while the database is down. Any
/// thread may use it.
class CollectorTerms : public web::LeaseDesk {
 public:
  /// Throws Failure if the file is damaged.
  CollectorTerms(std::filesystem::path file, std::function<Time()> clock);

  bool lease(const std::string& fabric, const std::string& sender, Milliseconds patience) override;

  /// Without the records that are another collector's to give.
  Batch screen(Batch batch);

 private:
  struct Term {
    std::string fabric;
    std::string sender;
    Time began;
    Time ended = kLatestTime;
    Time told_until = began;  ///< None of its sweeps that was taken ended later.
    Time last_asked;          ///< Not in the file.

    bool spans(TimeRange when) const { return began <= when.from && when.to <= ended; }
  };

  struct LastSweep {
    Time ended;
    Milliseconds period{};
  };

  Term* current_term(const std::string& fabric);
  bool is_standby(const std::string& sender) const;
  bool may_tell(const std::string& sender, const std::string& fabric, TimeRange when) const;
  bool admit(const std::string& sender, const Sweep& sweep);
  void give_back_untold(const Sweep& sweep);
  void note_told(const std::string& sender, const std::string& fabric, TimeRange when);
  void keep(std::vector<Term> terms);

  const std::filesystem::path file_;
  const std::function<Time()> clock_;
  const Time started_ = clock_();

  std::mutex mutex_;
  std::vector<Term> terms_;  ///< The oldest first.
  std::map<std::string, LastSweep> last_sweeps_;
};

}  // namespace weft::daemon
