#pragma once

#include <memory>
#include <string>

#include "model/time.h"

namespace weft::web {

class SeriesSink;

/// Counts the requests that weftd answers. Any thread may use it.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  /// `route` is a pattern, never a client's own text, so the number of series stays bounded.
  void count_request(const std::string& route, unsigned status, Seconds took);

  void write(SeriesSink& out) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace weft::web
