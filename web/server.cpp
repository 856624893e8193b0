#include "web/server.h"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <boost/url/parse.hpp>
#include <charconv>
#include <thread>

#include "runtime/failure.h"
#include "runtime/log.h"

namespace weft::web {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;
using namespace std::chrono_literals;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;

using Parser = http::request_parser<http::string_body>;
using WebSocket = websocket::stream<beast::tcp_stream, false>;

constexpr auto kWithError = asio::as_tuple(use_awaitable);
constexpr auto kPatience = 60s;  ///< For each of: the next request, its body, and the reply.
constexpr std::uint32_t kLargestHeader = 32 << 10;
constexpr int kMostUnsentBytes = 16 << 10;
constexpr std::size_t kMostConnections = 16384;
constexpr std::size_t kQueryThreads = 8;
constexpr std::size_t kUploadThreads = 4;

tcp::endpoint resolve(asio::io_context& io, const std::string& address) {
  const auto colon = address.rfind(':');
  const std::string_view digits = std::string_view{address}.substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (colon == std::string::npos || colon == 0 || error != std::errc{} || end != digits.end()) {
    throw Failure(fmt::format("cannot listen on '{}'", address),
                  "give --listen a HOST:PORT such as 127.0.0.1:9810");
  }
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  beast::error_code failed;
  const auto found = tcp::resolver{io}.resolve(host, "", tcp::resolver::passive, failed);
  if (failed) {
    throw Failure(fmt::format("cannot listen on {}: {}", address, failed.message()),
                  "give --listen one of this host's addresses");
  }
  // `localhost` may list ::1 first, and clients are likelier to try 127.0.0.1.
  const auto v4 = std::find_if(found.begin(), found.end(), [](const auto& entry) {
    return entry.endpoint().address().is_v4();
  });
  return {(v4 == found.end() ? found.begin() : v4)->endpoint().address(), port};
}

std::optional<Request> plain_request(const Parser::value_type& message) {
  // Clients leave a time's colons or a hostlist's brackets unescaped, so the query is not strict.
  std::string target;
  for (const char c : message.target()) {
    target += c == '[' ? "%5B" : c == ']' ? "%5D" : std::string(1, c);
  }
  const auto url = boost::urls::parse_origin_form(target);
  if (!url) return std::nullopt;
  Request request{.method = std::string{message.method_string()}};
  for (auto segment : url->segments()) request.path.push_back(std::move(segment));
  for (auto parameter : url->params()) request.query[parameter.key] = std::move(parameter.value);
  for (const auto& field : message) {
    std::string name{field.name_string()};
    for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    request.headers[name] = std::string{field.value()};
  }
  return request;
}

awaitable<void> send(beast::tcp_stream& stream, Response response, bool keep_alive, bool head) {
  http::response<http::string_body> message;
  message.result(response.status);
  message.keep_alive(keep_alive);
  message.set(http::field::cache_control, "no-store");
  message.set("X-Content-Type-Options", "nosniff");
  if (!response.content_type.empty()) message.set(http::field::content_type, response.content_type);
  for (const auto& [name, value] : response.headers) message.set(name, value);
  message.body() = std::move(response.body);
  message.prepare_payload();
  if (head) message.body().clear();
  stream.expires_after(kPatience);
  co_await http::async_write(stream, message, use_awaitable);
}

/// Closing with a body unread would reset the connection, and the client would miss the refusal.
awaitable<void> refuse(beast::tcp_stream& stream, Response response, bool head) {
  co_await send(stream, std::move(response), false, head);
  stream.socket().shutdown(tcp::socket::shutdown_send);
  stream.expires_after(2s);
  std::vector<char> discarded(1 << 16);
  while (true) co_await stream.async_read_some(asio::buffer(discarded), use_awaitable);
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
  explicit Engine(const std::string& address) {
    try {
      acceptor_ = tcp::acceptor{io_, resolve(io_, address)};
      ::fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
    } catch (const beast::system_error& error) {
      const bool in_use = error.code() == asio::error::address_in_use;
      throw Failure(fmt::format("cannot listen on {}: {}", address, error.code().message()),
                    in_use ? "stop the program that has that port, or choose another with --listen"
                           : "give --listen one of this host's addresses and a port above 1023");
    }
  }

  std::string url() const {
    const tcp::endpoint at = acceptor_.local_endpoint();
    const std::string host = at.address().to_string();
    return fmt::format("http://{}:{}", at.address().is_v6() ? "[" + host + "]" : host, at.port());
  }

  void start(Handler& handler, std::size_t largest_body) {
    handler_ = &handler;
    largest_body_ = largest_body;
    asio::co_spawn(io_, accept(), asio::detached);
    io_thread_ = std::thread{[this] { io_.run(); }};
  }

  void stop() {
    io_.stop();
    if (io_thread_.joinable()) io_thread_.join();
    for (asio::thread_pool* pool : {&queries_, &uploads_, &streams_}) pool->stop();
    for (asio::thread_pool* pool : {&queries_, &uploads_, &streams_}) pool->join();
  }

  void wake_streams() {
    asio::post(io_, [this] {
      ++wakeups_;
      wakeup_.cancel();
    });
  }

 private:
  awaitable<void> accept() {
    asio::steady_timer pause{io_};
    while (true) {
      auto [error, socket] = co_await acceptor_.async_accept(kWithError);
      if (error) {
        log::warning("cannot accept a connection: {}", error.message());
        pause.expires_after(1s);
        co_await pause.async_wait(use_awaitable);
      } else if (connections_ < kMostConnections) {
        ++connections_;
        // Any I/O error ends the connection, and there is nobody to tell.
        asio::co_spawn(io_, converse(beast::tcp_stream{std::move(socket)}),
                       [this](const std::exception_ptr&) { --connections_; });
      }
    }
  }

  awaitable<void> converse(beast::tcp_stream stream) {
    stream.socket().set_option(tcp::no_delay{true});
    beast::flat_buffer buffer;
    for (bool keep_alive = true; keep_alive;) {
      Parser parser;
      Request request;
      std::optional<Response> refusal = co_await receive(stream, buffer, parser, request);
      const bool head = request.method == "HEAD";
      if (refusal) co_await refuse(stream, std::move(*refusal), head);

      std::function<Response()> handle = [&] { return handler_->handle(request); };
      auto& pool = request.body.empty() ? queries_ : uploads_;
      Response response = co_await offload(pool, std::move(handle));
      if (response.stream && websocket::is_upgrade(parser.get())) {
        co_await push(std::make_shared<WebSocket>(std::move(stream)), parser, *response.stream);
        co_return;
      }
      if (response.stream) response = error_response(426, "this route is a WebSocket");
      keep_alive = parser.get().keep_alive();
      co_await send(stream, std::move(response), keep_alive, head);
    }
  }

  /// Fills in `request`, or returns why it is refused.
  awaitable<std::optional<Response>> receive(beast::tcp_stream& stream, beast::flat_buffer& buffer,
                                             Parser& parser, Request& request) {
    parser.header_limit(kLargestHeader);
    parser.body_limit(largest_body_);
    stream.expires_after(kPatience);
    const auto header = co_await http::async_read_header(stream, buffer, parser, kWithError);
    if (const auto error = std::get<0>(header)) co_return refusal_for(error);
    auto plain = plain_request(parser.get());
    if (!plain) co_return error_response(400, "the URL is malformed");
    request = std::move(*plain);
    if (!parser.is_done()) {
      if (auto refusal = handler_->screen(request)) co_return refusal;
      stream.expires_after(kPatience);
      buffer.reserve(1 << 16);  // Otherwise Beast reads 512 bytes at a time.
      const auto body = co_await http::async_read(stream, buffer, parser, kWithError);
      if (const auto error = std::get<0>(body)) co_return refusal_for(error);
      request.body = std::move(parser.get().body());
    }
    co_return std::nullopt;
  }

  /// Throws if the client has gone or is too slow.
  Response refusal_for(beast::error_code error) const {
    if (error == http::error::body_limit) {
      return error_response(413,
                            fmt::format("the body is over the limit of {} bytes", largest_body_));
    }
    if (error == http::error::header_limit) {
      return error_response(
          431, fmt::format("the header is over the limit of {} bytes", kLargestHeader));
    }
    const bool is_http = error.category() == make_error_code(http::error::bad_method).category();
    if (!is_http || error == http::error::end_of_stream) throw beast::system_error{error};
    return error_response(400, "this is not an HTTP request: " + error.message());
  }

  awaitable<void> push(std::shared_ptr<WebSocket> socket, const Parser& upgrade, Stream& stream) {
    socket->next_layer().expires_never();
    // Otherwise the kernel would queue megabytes for a slow client, which would see minutes-old
    // load.
    ::setsockopt(socket->next_layer().socket().native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT,
                 &kMostUnsentBytes, sizeof kMostUnsentBytes);
    // A client that stops reading stops answering pings too, and is dropped.
    socket->set_option(websocket::stream_base::timeout{kPatience, kPatience, true});
    socket->read_message_max(1024);
    socket->auto_fragment(false);
    co_await socket->async_accept(upgrade.get(), use_awaitable);
    asio::co_spawn(io_, read_until_closed(socket), [this, socket](const std::exception_ptr&) {
      socket->next_layer().close();
      wake_streams();
    });
    while (socket->next_layer().socket().is_open()) {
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

  // Suspended coroutines die with the pools and then the context, so the order here matters.
  asio::io_context io_{1};
  tcp::acceptor acceptor_{io_};
  asio::steady_timer wakeup_{io_, asio::steady_timer::time_point::max()};
  asio::thread_pool queries_{kQueryThreads};
  asio::thread_pool uploads_{kUploadThreads};
  asio::thread_pool streams_{1};  ///< Apart, so that slow queries do not freeze the live map.
  std::thread io_thread_;
  Handler* handler_ = nullptr;
  std::size_t largest_body_ = 0;
  std::size_t connections_ = 0;  ///< This and the next belong to the I/O thread.
  std::uint64_t wakeups_ = 0;
};

Server::Server(const std::string& address) : engine_(std::make_unique<Engine>(address)) {}
Server::~Server() { stop(); }

std::string Server::url() const { return engine_->url(); }
void Server::start(Handler& handler, std::size_t largest_body) {
  engine_->start(handler, largest_body);
}
void Server::stop() { engine_->stop(); }
void Server::wake_streams() { engine_->wake_streams(); }

}  // namespace weft::web
