#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cli/json.h"
#include "wire/http_client.h"

namespace weft::cli {

/// weftd answered with an error.
class Refusal : public std::runtime_error {
 public:
  Refusal(long status, const std::string& message) : std::runtime_error(message), status_(status) {}

  long status() const { return status_; }

 private:
  long status_;
};

/// weftd's API. Paths lie below /api/v1. Every request throws Refusal, or Failure if no reply
/// comes.
class Api {
 public:
  /// Parameters whose value is empty are left out.
  using Query = std::initializer_list<std::pair<std::string_view, std::string>>;

  /// `patience` is for each request.
  explicit Api(wire::ServerAddress server,
               std::chrono::milliseconds patience = std::chrono::minutes{2});

  Json get(const std::string& path, Query query = {});
  void put(const std::string& path, const Json& body);
  Json post(const std::string& path, const Json& body);
  void remove(const std::string& path);
  void ingest(std::string_view batch);

  /// `/status`, as it was when first asked for.
  const Json& status();
  /// The server's clock at that moment, in Unix seconds.
  double now() { return status()["at"].number(); }

  /// The freshness of the named fabric or, with no name, of them all. Throws Failure if that is
  /// none.
  std::vector<Json> fabrics(const std::string& name);
  /// The named fabric or, with no name, the only one. Throws Failure.
  std::string one_fabric(const std::string& name);

 private:
  std::string send(wire::Request request);

  wire::HttpClient client_;
  std::chrono::milliseconds patience_;
  std::optional<Json> status_;
};

/// For a part of a path.
std::string percent_encoded(std::string_view text);

/// Says so on standard error if the fabric's collector has fallen silent.
void warn_if_stale(Api& api, const std::string& fabric);

}  // namespace weft::cli
