#include "web/server.h"

#include <fmt/core.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <boost/url/parse.hpp>
#include <thread>

#include "model/text.h"
#include "web/listener.h"

namespace weft::web {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;

/// How Beast ends a WebSocket on a Channel.
template <typename Handler>
void async_teardown(beast::role_type role, Channel& channel, Handler&& handler) {
  websocket::async_teardown(role, channel.next_layer(), std::forward<Handler>(handler));
}

namespace {

using namespace std::chrono_literals;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;

using Parser = http::request_parser<http::string_body>;
using WebSocket = websocket::stream<Channel&, false>;

constexpr auto kWithError = asio::as_tuple(use_awaitable);
/// Until a header has come, the client may be anybody.
constexpr std::chrono::milliseconds kPatienceWithStrangers = 10s;
constexpr std::uint32_t kLargestHeader = 32 << 10;
constexpr std::size_t kSmallBody = 1 << 20;
constexpr std::size_t kMostBytesInLargeBodies = 1 << 30;
constexpr int kMostUnsentBytes = 16 << 10;
constexpr std::size_t kQueryThreads = 8;
constexpr std::size_t kUploadThreads = 4;
constexpr std::size_t kUserThreads = 4;
constexpr std::size_t kMemoryThreads = 4;

/// One request, from its first byte to its reply.
struct Exchange {
  ~Exchange() {
    if (tally != nullptr) *tally -= tallied;
  }

  Parser parser;
  Request request;
  Lane lane = Lane::kQueries;
  std::size_t largest_body = 0;
  std::size_t* tally = nullptr;  ///< Where a large body is counted while it is held.
  std::size_t tallied = 0;
};

std::optional<Request> plain_request(const Parser& parser, const Channel& channel) {
  const Parser::value_type& message = parser.get();
  // Clients leave a time's colons or a hostlist's brackets unescaped, so the query is not strict.
  std::string target;
  for (const char c : message.target()) {
    target += c == '[' ? "%5B" : c == ']' ? "%5D" : std::string(1, c);
  }
  const auto url = boost::urls::parse_origin_form(target);
  if (!url) return std::nullopt;
  Request request{.method = std::string{message.method_string()},
                  .has_body = !parser.is_done(),
                  .peer = channel.peer(),
                  .encrypted = channel.is_encrypted()};
  for (auto segment : url->segments()) request.path.push_back(std::move(segment));
  for (auto parameter : url->params()) request.query[parameter.key] = std::move(parameter.value);
  for (const auto& field : message) {
    const std::string name = lower_case(field.name_string());
    const auto [entry, is_first] = request.headers.try_emplace(name);
    if (!is_first) entry->second += name == "cookie" ? "; " : ", ";
    entry->second.append(field.value().data(), field.value().size());
  }
  return request;
}

Response too_large(unsigned status, std::string_view part, std::size_t limit) {
  return error_response(status, fmt::format("the {} is over the limit of {} bytes", part, limit));
}

/// Throws if the client has gone.
Response refusal_for(beast::error_code error, std::size_t largest_body,
                     std::chrono::duration<double> patience) {
  if (error == http::error::body_limit) return too_large(413, "body", largest_body);
  if (error == http::error::header_limit) return too_large(431, "header", kLargestHeader);
  if (error == asio::error::operation_aborted) {
    return error_response(
        408, fmt::format("the request did not arrive within the limit of {} s", patience.count()));
  }
  const bool is_http = error.category() == make_error_code(http::error::bad_method).category();
  if (!is_http || error == http::error::end_of_stream) throw beast::system_error{error};
  return error_response(400, "this is not an HTTP request: " + error.message());
}

awaitable<beast::error_code> read_more(Channel& channel, beast::flat_buffer& buffer) {
  const auto read = co_await asio::async_read(channel, buffer.prepare(2048),
                                              asio::transfer_at_least(1), kWithError);
  buffer.commit(std::get<1>(read));
  co_return std::get<0>(read);
}

awaitable<void> send(Channel& channel, Response response, bool keep_alive, bool head) {
  http::response<http::string_body> message;
  message.result(response.status);
  message.keep_alive(keep_alive);
  message.set(http::field::cache_control, "no-store");
  message.set("X-Content-Type-Options", "nosniff");
  message.set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'");
  if (!response.content_type.empty()) message.set(http::field::content_type, response.content_type);
  for (const auto& [name, value] : response.headers) message.set(name, value);
  message.body() = std::move(response.body);
  message.prepare_payload();
  if (head) message.body().clear();
  co_await http::async_write(channel, message, use_awaitable);
}

/// Closing with a body unread would reset the connection, and the client would miss the refusal.
/// It ends by throwing.
awaitable<void> refuse(Channel& channel, Response response, bool head = false) {
  channel.expire_after(2s);
  co_await send(channel, std::move(response), false, head);
  tcp::socket& socket = channel.next_layer();
  socket.shutdown(tcp::socket::shutdown_send);
  std::vector<char> discarded(1 << 16);
  while (true) co_await socket.async_read_some(asio::buffer(discarded), use_awaitable);
}

awaitable<std::size_t> tls_step(Channel& channel, void (Channel::*step)(Channel::Completion)) {
  return asio::async_initiate<decltype(use_awaitable), void(beast::error_code, std::size_t)>(
      [&channel, step](auto handler) { (channel.*step)(Channel::copyable(std::move(handler))); },
      use_awaitable);
}

awaitable<void> start_tls(Channel& channel) {
  constexpr char kHandshakeRecord = 0x16;
  char first = 0;
  co_await channel.next_layer().async_receive(asio::buffer(&first, 1), tcp::socket::message_peek,
                                              use_awaitable);
  if (first != kHandshakeRecord) {
    co_await refuse(channel, error_response(400, "this weftd speaks TLS; use https://"));
  }
  co_await tls_step(channel, &Channel::shake_hands);
}

/// Reading is what answers pings and notices that the client has gone.
awaitable<void> read_until_closed(std::shared_ptr<WebSocket> socket) {
  beast::flat_buffer ignored;
  while (true) {
    co_await socket->async_read(ignored, use_awaitable);
    ignored.clear();
  }
}

template <typename Result>
awaitable<Result> result_of(std::function<Result()> work) {
  co_return work();
}

/// Runs `work` on a pool, and resumes on the caller's thread.
template <typename Result>
awaitable<Result> offload(asio::thread_pool& pool, std::function<Result()> work) {
  return asio::co_spawn(pool, result_of(std::move(work)), use_awaitable);
}

}  // namespace

class Server::Engine {
 public:
  Engine(const std::string& address, ServerOptions options)
      : options_(std::move(options)), listener_(io_, address, options_) {}

  Listener& listener() { return listener_; }

  void start(Handler& handler, std::size_t largest_body) {
    handler_ = &handler;
    largest_body_ = largest_body;
    listener_.start([this](const std::shared_ptr<Channel>& channel, std::string refusal) {
      // Any I/O error ends the connection, and there is nobody to tell.
      asio::co_spawn(
          io_, converse(channel, std::move(refusal)),
          [channel](const std::exception_ptr&) { beast::close_socket(channel->next_layer()); });
    });
    io_thread_ = std::thread{[this] { io_.run(); }};
  }

  void stop() {
    io_.stop();
    if (io_thread_.joinable()) io_thread_.join();
    for (asio::thread_pool* pool : {&queries_, &uploads_, &users_, &memory_, &streams_})
      pool->stop();
    for (asio::thread_pool* pool : {&queries_, &uploads_, &users_, &memory_, &streams_})
      pool->join();
  }

  void wake_streams() {
    asio::post(io_, [this] {
      ++wakeups_;
      wakeup_.cancel();
    });
  }

 private:
  std::chrono::milliseconds header_patience() const {
    return std::min(kPatienceWithStrangers, options_.patience);
  }

  asio::thread_pool& pool_for(Lane lane) {
    if (lane == Lane::kMemory) return memory_;
    return lane == Lane::kUploads ? uploads_ : lane == Lane::kUsers ? users_ : queries_;
  }

  awaitable<void> converse(std::shared_ptr<Channel> channel, std::string over_limit) {
    channel->expire_after(header_patience());
    if (channel->wants_tls()) co_await start_tls(*channel);
    if (!over_limit.empty()) co_await refuse(*channel, error_response(503, over_limit));
    beast::flat_buffer buffer;
    for (bool keep_alive = true; keep_alive;) {
      if (buffer.size() == 0) {
        const beast::error_code gone_or_idle = co_await read_more(*channel, buffer);
        if (gone_or_idle) co_return;
      }
      Exchange exchange;
      std::optional<Response> refusal = co_await receive_header(*channel, buffer, exchange);
      const bool head = exchange.request.method == "HEAD";
      if (refusal) co_await refuse(*channel, std::move(*refusal), head);
      refusal = screen(exchange);
      if (!refusal && exchange.request.has_body) {
        refusal = co_await receive_body(*channel, buffer, exchange);
      }
      if (refusal) co_await refuse(*channel, std::move(*refusal), head);

      channel->never_expire();
      std::function<Response()> handle = [&] { return handler_->handle(exchange.request); };
      Response response = co_await offload(pool_for(exchange.lane), std::move(handle));
      if (response.stream && websocket::is_upgrade(exchange.parser.get())) {
        co_await push(channel, exchange.parser, *response.stream);
        co_return;
      }
      if (response.stream) response = error_response(426, "this route is a WebSocket");
      keep_alive = exchange.parser.get().keep_alive();
      channel->expire_after(options_.patience);
      co_await send(*channel, std::move(response), keep_alive, head);
      channel->expire_after(keep_alive ? options_.patience : 2s);
    }
    if (channel->is_encrypted()) co_await tls_step(*channel, &Channel::take_leave);
  }

  // The next three fill in the exchange, or return why it is refused.

  awaitable<std::optional<Response>> receive_header(Channel& channel, beast::flat_buffer& buffer,
                                                    Exchange& exchange) {
    Parser& parser = exchange.parser;
    parser.header_limit(kLargestHeader);
    parser.body_limit(largest_body_);
    channel.expire_after(header_patience());
    // Fed here, because Beast's own limit does not count the fields that it has already taken.
    for (std::size_t taken = 0;;) {
      beast::error_code error;
      const std::size_t used = parser.put(buffer.data(), error);
      buffer.consume(used);
      taken += used;
      const bool unfinished = error == http::error::need_more;
      if (taken + (unfinished ? buffer.size() : 0) > kLargestHeader) {
        error = http::error::header_limit;
      } else if (unfinished) {
        error = co_await read_more(channel, buffer);
      }
      if (error) co_return refusal_for(error, largest_body_, header_patience());
      if (!unfinished) break;
    }
    auto request = plain_request(parser, channel);
    if (!request) co_return error_response(400, "the URL is malformed");
    exchange.request = std::move(*request);
    co_return std::nullopt;
  }

  std::optional<Response> screen(Exchange& exchange) {
    Screening screening = handler_->screen(exchange.request);
    exchange.lane = screening.lane;
    if (screening.refusal || !exchange.request.has_body) return std::move(screening.refusal);
    exchange.largest_body = std::min(screening.largest_body, largest_body_);
    exchange.parser.body_limit(exchange.largest_body);
    const std::size_t size = exchange.parser.content_length().value_or(exchange.largest_body);
    if (size > exchange.largest_body) return too_large(413, "body", exchange.largest_body);
    if (size <= kSmallBody) return std::nullopt;
    if (bytes_in_large_bodies_ + size > kMostBytesInLargeBodies) {
      return error_response(503, fmt::format("weftd is at its limit of {} bytes of uploads at once",
                                             kMostBytesInLargeBodies));
    }
    exchange.tally = &bytes_in_large_bodies_;
    exchange.tallied = size;
    bytes_in_large_bodies_ += size;
    return std::nullopt;
  }

  awaitable<std::optional<Response>> receive_body(Channel& channel, beast::flat_buffer& buffer,
                                                  Exchange& exchange) {
    channel.expire_after(options_.patience);
    buffer.reserve(1 << 16);  // Otherwise Beast reads 512 bytes at a time.
    const auto body = co_await http::async_read(channel, buffer, exchange.parser, kWithError);
    if (const auto error = std::get<0>(body)) {
      co_return refusal_for(error, exchange.largest_body, options_.patience);
    }
    exchange.request.body = std::move(exchange.parser.get().body());
    co_return std::nullopt;
  }

  awaitable<void> push(std::shared_ptr<Channel> channel, const Parser& upgrade, Stream& stream) {
    // Otherwise the kernel would queue megabytes for a slow client, which would see minutes-old
    // load.
    ::setsockopt(channel->next_layer().native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT,
                 &kMostUnsentBytes, sizeof kMostUnsentBytes);
    const auto socket = std::make_shared<WebSocket>(*channel);
    // A client that stops reading stops answering pings too, and is dropped.
    socket->set_option(websocket::stream_base::timeout{options_.patience, options_.patience, true});
    socket->read_message_max(1024);
    socket->auto_fragment(false);
    co_await socket->async_accept(upgrade.get(), use_awaitable);
    asio::co_spawn(io_, read_until_closed(socket), [this, channel](const std::exception_ptr&) {
      beast::close_socket(channel->next_layer());
      wake_streams();
    });
    while (channel->next_layer().is_open()) {
      const auto seen = wakeups_;
      std::function<std::shared_ptr<const std::string>()> next = [&] { return stream.next(); };
      const auto message = co_await offload(streams_, std::move(next));
      if (message) {
        co_await socket->async_write(asio::buffer(*message), use_awaitable);
      } else if (seen == wakeups_) {
        co_await wakeup_.async_wait(kWithError);
      }
    }
  }

  const ServerOptions options_;
  std::size_t bytes_in_large_bodies_ = 0;  ///< This and the next belong to the I/O thread.
  std::uint64_t wakeups_ = 0;
  // Suspended coroutines die with the pools and then the context, so the order here matters.
  asio::io_context io_{1};
  Listener listener_;
  asio::steady_timer wakeup_{io_, asio::steady_timer::time_point::max()};
  asio::thread_pool queries_{kQueryThreads};
  asio::thread_pool uploads_{kUploadThreads};
  asio::thread_pool users_{kUserThreads};
  asio::thread_pool memory_{kMemoryThreads};
  asio::thread_pool streams_{1};  ///< Apart, so that slow queries do not freeze the live map.
  std::thread io_thread_;
  Handler* handler_ = nullptr;
  std::size_t largest_body_ = 0;
};

Server::Server(const std::string& address, ServerOptions options)
    : engine_(std::make_unique<Engine>(address, std::move(options))) {}
Server::~Server() { stop(); }

std::string Server::url() const { return engine_->listener().url(); }
void Server::start(Handler& handler, std::size_t largest_body) {
  engine_->start(handler, largest_body);
}
void Server::stop() { engine_->stop(); }
void Server::reload_certificate() { engine_->listener().reload_certificate(); }
void Server::wake_streams() { engine_->wake_streams(); }

}  // namespace weft::web
