#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "web/http.h"

namespace weft::web {

/// HTTP/1.1 and WebSockets. One thread does all the I/O; handlers run on pools, with one for
/// requests that carry a body, so that neither queries nor ingest can starve the other.
class Server {
 public:
  /// Binds `HOST:PORT` at once, so that a port in use is reported before anything else starts.
  /// Throws Failure.
  explicit Server(const std::string& address);
  ~Server();

  /// Like `http://127.0.0.1:9810`, with the real port where 0 was asked for.
  std::string url() const;

  /// Serves in the background. `handler` must stay alive until stop() has returned.
  void start(Handler& handler, std::size_t largest_body);
  /// Waits for the handlers that are running, and closes every connection.
  void stop();

  /// Has every idle Stream asked again. Any thread may call it.
  void wake_streams();

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace weft::web
