#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "collectors/scheduler/sources.h"
#include "model/records.h"

namespace weft::scheduler {

struct Reconciled {
  std::vector<std::string> clusters;
  std::size_t running = 0;
  std::size_t ended = 0;
  std::size_t news = 0;  ///< Of those, how many weftd had not been told of.
  std::vector<std::string> warnings;
  bool knows_all_running = false;  ///< It has read a whole queue.
};

/// Takes records for good, or throws.
using RecordSink = std::function<void(std::vector<Record>)>;

/// Hands over events in batches small enough for weftd to commit promptly.
void send_in_batches(const std::vector<JobEvent>& events, const RecordSink& sink);

/// Asks the source and passes on what has changed since the last time, as a file in `directory`
/// remembers. Once an hour it passes on everything, in case weftd has lost some.
/// A history is read from `since`, or else from shortly before the last time, or else for a day.
/// What the source lists as running is left out if `only_ended`.
/// Throws what the source or the sink throws, and then remembers nothing.
Reconciled reconcile(const Source& source, const std::filesystem::path& directory,
                     std::optional<Time> since, Time now, bool only_ended, const RecordSink& sink);

}  // namespace weft::scheduler
