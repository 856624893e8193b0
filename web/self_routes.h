#pragma once

#include "model/event.h"
#include "model/sender_status.h"
#include "web/routes.h"

// What senders post, and how that and the rest of Weft are doing.

namespace weft::web {

struct Problem {
  std::string kind;
  Severity severity = Severity::kWarning;
  std::string subject;
  std::string message;  ///< With the remedy.
};

struct KnownSender {
  SenderStatus status;
  Time last_seen;
  bool silent = false;
};

/// Batches since weftd started, and over the last minute.
struct IngestFigures {
  std::uint64_t committed = 0;
  std::uint64_t bytes = 0;
  std::uint64_t damaged = 0;
  std::uint64_t deferred = 0;
  std::uint64_t failed = 0;
  double batches_per_second = 0;
  double bytes_per_second = 0;
  std::optional<double> mean_seconds;
};

struct SelfHealth {
  Time started;
  std::vector<Problem> problems;  ///< The gravest first.
  std::optional<std::string> database_error;
  bool private_database = false;
  IngestFigures ingest;
  Milliseconds clock_step{};
  std::vector<KnownSender> senders;  ///< Those with problems first.
};

/// Called as the sources in sources.h are.
class FrontDesk {
 public:
  virtual ~FrontDesk() = default;

  /// As BatchSink::ingest(). One from a backlog may get HttpError 429.
  virtual void receive(std::string_view batch, bool from_backlog) = 0;
  virtual void hear(SenderStatus status) = 0;
  /// Never waits for the database.
  virtual SelfHealth health() = 0;
};

RouteList self_routes(FrontDesk& desk);

}  // namespace weft::web
