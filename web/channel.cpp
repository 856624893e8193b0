#include "web/channel.h"

#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>

namespace weft::web {
namespace {

namespace ssl = boost::asio::ssl;

auto without_bytes(Channel::Completion done) {
  return [done = std::move(done)](boost::system::error_code error) { done(error, 0); };
}

}  // namespace

struct Channel::Tls {
  Tls(Socket& socket, ssl::context& context) : stream(socket, context) {}

  ssl::stream<Socket&> stream;
};

Channel::Channel(Socket socket, std::string peer, TlsContext tls)
    : socket_(std::move(socket)), peer_(std::move(peer)), context_(std::move(tls)) {}

Channel::~Channel() = default;

void Channel::enforce_deadline(Clock::time_point now) {
  if (now < deadline_) return;
  boost::system::error_code ignored;
  // Cancelling leaves a way to say why, but misses a client that never lets an operation wait.
  if (now - deadline_ < std::chrono::seconds{2}) {
    socket_.cancel(ignored);
  } else {
    socket_.close(ignored);
  }
}

void Channel::shake_hands(Completion done) {
  SSL_CTX_up_ref(context_.get());
  ssl::context borrowed{context_.get()};
  tls_ = std::make_unique<Tls>(socket_, borrowed);
  tls_->stream.async_handshake(ssl::stream_base::server, without_bytes(std::move(done)));
}

void Channel::take_leave(Completion done) {
  tls_->stream.async_shutdown(without_bytes(std::move(done)));
}

void Channel::read_encrypted(boost::asio::mutable_buffer buffer, Completion done) {
  tls_->stream.async_read_some(buffer, std::move(done));
}

void Channel::write_encrypted(std::vector<char> record, Completion done) {
  // Nothing waits for a WebSocket's ping, so the write itself must keep the channel alive.
  const boost::asio::const_buffer bytes{record.data(), record.size()};
  tls_->stream.async_write_some(
      bytes, [self = shared_from_this(), kept = std::move(record), done = std::move(done)](
                 boost::system::error_code error, std::size_t size) { done(error, size); });
}

}  // namespace weft::web
