#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "web/tls.h"

namespace weft::web {

/// A client's connection, with or without TLS. It is one type for both, so that Beast is compiled
/// once. It belongs to the I/O thread, and handlers are called there.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  using Socket = boost::asio::ip::tcp::socket;
  using Clock = std::chrono::steady_clock;
  using Completion = std::function<void(boost::system::error_code, std::size_t)>;
  using executor_type = Socket::executor_type;

  /// `tls` is null for plain HTTP.
  Channel(Socket socket, std::string peer, TlsContext tls);
  ~Channel();

  const std::string& peer() const { return peer_; }
  bool wants_tls() const { return context_ != nullptr; }
  bool is_encrypted() const { return tls_ != nullptr; }

  /// After that, what is being read or written ends with operation_aborted.
  void expire_after(Clock::duration patience) { deadline_ = Clock::now() + patience; }
  void never_expire() { deadline_ = Clock::time_point::max(); }
  /// The listener calls it a few times a second, which costs less than a timer for each operation.
  void enforce_deadline(Clock::time_point now);

  void shake_hands(Completion done);
  /// Tells a TLS client that nothing more will come.
  void take_leave(Completion done);

  // The rest makes it a stream for Asio and Beast.

  executor_type get_executor() { return socket_.get_executor(); }
  Socket& next_layer() { return socket_; }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    if (!tls_) return socket_.async_read_some(buffers, std::forward<Handler>(handler));
    boost::asio::mutable_buffer first;
    const auto end = boost::asio::buffer_sequence_end(buffers);
    for (auto at = boost::asio::buffer_sequence_begin(buffers); at != end && first.size() == 0;
         ++at)
      first = *at;
    read_encrypted(first, copyable(std::forward<Handler>(handler)));
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    if (!tls_) return socket_.async_write_some(buffers, std::forward<Handler>(handler));
    // Gathered, or each of a reply's headers would travel in a record of its own.
    std::vector<char> record(std::min(boost::asio::buffer_size(buffers), kLargestRecord));
    boost::asio::buffer_copy(boost::asio::buffer(record), buffers);
    write_encrypted(std::move(record), copyable(std::forward<Handler>(handler)));
  }

  template <typename Handler>
  static Completion copyable(Handler&& handler) {
    return [held = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler))](
               boost::system::error_code error, std::size_t bytes) {
      std::move (*held)(error, bytes);
    };
  }

 private:
  struct Tls;

  static constexpr std::size_t kLargestRecord = 16 << 10;

  void read_encrypted(boost::asio::mutable_buffer buffer, Completion done);
  void write_encrypted(std::vector<char> record, Completion done);

  Socket socket_;
  std::string peer_;
  TlsContext context_;
  std::unique_ptr<Tls> tls_;  ///< From the handshake on.
  Clock::time_point deadline_ = Clock::time_point::max();
};

}  // namespace weft::web
