#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

#include "model/time.h"
#include "web/caller.h"
#include "web/http.h"

namespace weft::web {

/// Who changed what: in audit.log in the state directory, and in weftd's own log. Any thread may
/// use it.
class AuditLog {
 public:
  explicit AuditLog(const std::filesystem::path& state_directory);

  /// Of a request that has succeeded. If the file cannot be written, weftd's log says so.
  void record(const Request& request, const Caller& caller, Time at);
  /// Goes only to weftd's log, and not too often, since anybody can cause one.
  void note_refusal(const Request& request, std::string_view route, const HttpError& refusal);

  /// The reply of /audit: the latest first.
  Response changes(TimeRange range, std::size_t limit) const;

 private:
  void append(const std::string& line);

  const std::filesystem::path file_;
  const std::filesystem::path older_file_;
  mutable std::mutex files_;
  std::mutex refusals_;  ///< For the next two.
  std::chrono::steady_clock::time_point next_note_;
  std::size_t unnoted_ = 0;
};

}  // namespace weft::web
