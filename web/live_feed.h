#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "web/http.h"
#include "web/sources.h"

namespace weft::web {

/// The messages of /live. Each is written once however many clients watch, and not at all if none
/// does. It must outlive the use of its streams.
class LiveFeed {
 public:
  explicit LiveFeed(FabricSource& fabrics) : fabrics_(fabrics) {}

  /// With no fabric, the first by name, once there is one. Throws HttpError for an unknown one.
  std::shared_ptr<Stream> watch(const std::optional<std::string>& fabric);

 private:
  struct Frame;
  class Watcher;

  std::shared_ptr<const Frame> latest(const std::string& fabric);

  FabricSource& fabrics_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Frame>> frames_;
};

}  // namespace weft::web
