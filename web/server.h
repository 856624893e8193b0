#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "web/http.h"
#include "web/network.h"
#include "web/tls.h"

namespace weft::web {

struct ServerOptions {
  std::optional<Certificate> certificate;  ///< With one, the server speaks nothing but TLS.
  std::size_t most_connections = 16384;
  std::size_t most_from_one_address = 1024;
  std::vector<Network> gateways;  ///< Addresses that many clients share, which that does not bind.
  /// For each of: the next request, its body, and the reply.
  std::chrono::milliseconds patience = std::chrono::seconds{60};
};

/// HTTP/1.1 and WebSockets. One thread does all the I/O; handlers run on a pool for each Lane.
class Server {
 public:
  /// Binds `HOST:PORT` at once, so that a port in use is reported before anything else starts.
  /// Throws Failure.
  Server(const std::string& address, ServerOptions options);
  ~Server();

  /// Like `http://127.0.0.1:9810`, with the real port where 0 was asked for.
  std::string url() const;

  /// Serves in the background. `handler` must stay alive until stop() has returned.
  void start(Handler& handler, std::size_t largest_body);
  /// Waits for the handlers that are running, and closes every connection.
  void stop();

  /// Reads the certificate's files again, for new connections. Throws Failure, and keeps the old
  /// one.
  void reload_certificate();

  /// Has every idle Stream asked again. Any thread may call it.
  void wake_streams();

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace weft::web
