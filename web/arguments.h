#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "model/guid.h"
#include "model/job_search.h"
#include "model/time.h"
#include "web/http.h"

namespace weft {
class JobVeil;
}

namespace weft::web {

struct Caller;

/// A route's path and query parameters, by name. One that is empty counts as absent; one that is
/// malformed is HttpError 400, with its name and what it should be.
class Arguments {
 public:
  explicit Arguments(Fields fields, const Caller* caller = nullptr, JobVeil* veil = nullptr)
      : fields_(std::move(fields)), caller_(caller), veil_(veil) {}

  /// The fields of a request's body: a JSON object of texts, numbers and nulls with no keys but
  /// `allowed`, or nothing at all.
  static Arguments in_body(std::string_view body, const std::vector<std::string_view>& allowed);

  std::optional<std::string> text(std::string_view name) const;
  /// Text with no control characters.
  std::optional<std::string> line(std::string_view name, std::size_t most_bytes) const;
  std::string required(std::string_view name) const;
  std::optional<std::uint32_t> number(std::string_view name, std::uint32_t least,
                                      std::uint32_t most) const;
  std::optional<PortNumber> port_number(std::string_view name) const;
  std::optional<Time> time(std::string_view name) const;
  std::optional<Milliseconds> duration(std::string_view name) const;
  /// From `from` and `to`; all time if they are absent.
  TimeRange range() const;
  /// `to`, or else `at`: a view of a past moment ends there.
  std::optional<Time> end_of_range() const;
  Guid guid(std::string_view name) const;
  std::optional<EventKind> event_kind(std::string_view name) const;

  /// From `id`, `cluster` and `attempt`.
  JobSelector job() const;

  /// These two are for a route's own arguments, and not a body's.
  const Caller& caller() const { return *caller_; }
  /// Null if the caller may see every job.
  JobVeil* veil() const { return veil_; }

  [[noreturn]] void reject(std::string_view name, std::string_view expected) const;

 private:
  Fields fields_;
  const Caller* caller_;
  JobVeil* veil_;
};

}  // namespace weft::web
