#pragma once

#include <functional>
#include <mutex>

#include "daemon/live_state.h"
#include "storage/database.h"
#include "web/sources.h"

namespace weft::daemon {

/// Keeps the labels in the database and in the live state's naming alike.
class Labels : public web::LabelBook {
 public:
  /// `on_change` is called, on any thread, once the live views have the new names.
  Labels(LiveState& live, storage::Database& database, std::function<void()> on_change)
      : live_(live), database_(database), on_change_(std::move(on_change)) {}

  std::map<Guid, Label> all() override { return live_.naming()->labels; }
  void set(Guid node, const Label& label) override;
  /// Replaces the naming's homes, which are stored already.
  void settle(std::map<Guid, AdapterHome> homes);
  /// Replaces the rest of the naming, which comes from the settings.
  void set_rules(Naming rules);

 private:
  LiveState& live_;
  storage::Database& database_;
  std::function<void()> on_change_;
  std::mutex storing_;  ///< Taken before mutex_, which is never held while the database is asked.
  std::mutex mutex_;
};

}  // namespace weft::daemon
