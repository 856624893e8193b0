#pragma once

#include <map>
#include <optional>
#include <vector>

#include "collectors/fabric/engine.h"
#include "collectors/fabric/stamps.h"
#include "collectors/fabric/survey.h"
#include "model/records.h"

namespace weft::fabric {

/// Keeps the switches' forwarding tables, which give no sign of change. It goes round the switches
/// for ever: slowly as a rule, and at full speed when there is reason to. It must live until the
/// engine steps no more.
class TableKeeper {
 public:
  /// `survey` must outlive it, and may change between steps.
  TableKeeper(Engine& engine, const Survey& survey, Effort effort)
      : engine_(engine), survey_(survey), effort_(effort) {}
  TableKeeper(const TableKeeper&) = delete;
  TableKeeper& operator=(const TableKeeper&) = delete;

  /// Call after each step of the engine. Returns when it next needs to be called without one.
  Instant tend();

  /// Reads every table now, and again once the subnet manager has had time to reroute.
  void reread();

  bool busy() const { return owed_ > 0 || reading_ > 0; }
  std::size_t size() const { return tables_.size(); }

  /// Whether anything has been read since take_news().
  bool has_news() const { return has_news_; }
  /// What that is, without the fabric's name. Tables that have changed, or that resend() covers,
  /// come in full.
  std::vector<RoutesRecord> take_news();
  void resend();

 private:
  struct Kept {
    SharedTable table;
    Time since;  ///< When it was first read in this form.
    Time read;
    std::uint64_t turn = 0;
    bool table_unsent = false;
    bool time_unsent = false;
  };

  void start_round();
  void read_next();
  void keep(ForwardingTable table, Time read, std::uint64_t turn);
  std::chrono::nanoseconds audit_period() const;

  Engine& engine_;
  const Survey& survey_;
  Effort effort_;
  std::map<Guid, Kept> tables_;
  bool has_news_ = false;

  Guid last_;             ///< The switch whose turn it was last.
  std::size_t owed_ = 0;  ///< Turns to take at full speed.
  std::uint64_t turns_ = 0;
  unsigned reading_ = 0;
  Stamps stamps_;
  std::optional<Time> stamp_;  ///< Reads that start within a second share a time, and so a record.
  Instant changed_;
  Instant round_due_ = Instant::max();
  Instant audit_due_ = Instant::max();
};

}  // namespace weft::fabric
