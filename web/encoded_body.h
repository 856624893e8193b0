#pragma once

#include <string>

#include "web/http.h"

namespace weft::web {

/// A body that many clients ask for, compressed once. Immutable.
class EncodedBody {
 public:
  explicit EncodedBody(std::string plain);

  /// `response` with this body, in the smallest form that the request accepts.
  Response in(Response response, const Request& request) const;

 private:
  std::string plain_;
  std::string zstd_;
};

}  // namespace weft::web
