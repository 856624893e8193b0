#pragma once

#include <memory>
#include <string>

#include "web/http.h"
#include "web/sources.h"

namespace weft::web {

/// /metrics, from memory alone. Any thread may use it.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  /// `route` is a pattern, never a client's own text, so the number of series stays bounded.
  void count_request(const std::string& route, unsigned status, Seconds took);

  Response scrape(const Sources& sources) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace weft::web
