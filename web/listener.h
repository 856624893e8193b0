#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <mutex>

#include "web/channel.h"
#include "web/server.h"

namespace weft::web {

/// Accepts connections, counts them against the limits, and holds them to their deadlines. But for
/// url() and reload_certificate(), it belongs to the I/O thread.
class Listener {
 public:
  /// `refusal` is the limit that the connection is over, or empty.
  using Greeter = std::function<void(std::shared_ptr<Channel>, std::string refusal)>;

  /// Throws Failure.
  Listener(boost::asio::io_context& io, const std::string& address, const ServerOptions& options);

  std::string url() const;
  void start(Greeter greeter);
  /// Throws Failure, and keeps the old one.
  void reload_certificate();

 private:
  struct Census;

  void accept();
  void admit(Channel::Socket socket);
  std::string refusal_for(const std::string& peer) const;
  void patrol();

  const ServerOptions& options_;
  std::mutex mutex_;  ///< For tls_.
  TlsContext tls_;
  boost::asio::ip::tcp::acceptor acceptor_;
  boost::asio::steady_timer pause_;
  boost::asio::steady_timer patrol_;
  std::shared_ptr<Census> census_;  ///< Shared with the channels, which may outlive the listener.
  Greeter greeter_;
};

}  // namespace weft::web
