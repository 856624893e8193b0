#include "web/listener.h"

#include <fcntl.h>

#include <charconv>
#include <unordered_map>
#include <unordered_set>

#include "runtime/failure.h"
#include "runtime/log.h"

namespace weft::web {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::system::error_code;

/// Connections over a limit that are being told so. Any more are closed without a word.
constexpr std::size_t kMostBeingRefused = 256;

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
  error_code failed;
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

tcp::acceptor listen_on(asio::io_context& io, const std::string& address) try {
  tcp::acceptor acceptor{io, resolve(io, address)};
  ::fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
  return acceptor;
} catch (const boost::system::system_error& error) {
  const bool in_use = error.code() == asio::error::address_in_use;
  throw Failure(fmt::format("cannot listen on {}: {}", address, error.code().message()),
                in_use ? "stop the program that has that port, or choose another with --listen"
                       : "give --listen one of this host's addresses and a port above 1023");
}

std::string spelled(const asio::ip::address& address) {
  if (address.is_v4() || !address.to_v6().is_v4_mapped()) return address.to_string();
  return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6()).to_string();
}

}  // namespace

struct Listener::Census {
  std::unordered_set<Channel*> channels;
  std::size_t served = 0;  ///< The other channels are being refused.
  std::unordered_map<std::string, std::size_t> served_by_peer;
};

Listener::Listener(asio::io_context& io, const std::string& address, const ServerOptions& options)
    : options_(options),
      acceptor_(listen_on(io, address)),
      pause_(io),
      patrol_(io),
      census_(std::make_shared<Census>()) {
  reload_certificate();
  if (!options_.certificate && !acceptor_.local_endpoint().address().is_loopback()) {
    log::warning("tokens will cross the network in the clear; set tls_certificate and tls_key");
  }
}

std::string Listener::url() const {
  const tcp::endpoint at = acceptor_.local_endpoint();
  const std::string host = at.address().to_string();
  return fmt::format("{}://{}:{}", options_.certificate ? "https" : "http",
                     at.address().is_v6() ? "[" + host + "]" : host, at.port());
}

void Listener::start(Greeter greeter) {
  greeter_ = std::move(greeter);
  accept();
  patrol();
}

void Listener::reload_certificate() {
  if (!options_.certificate) return;
  TlsContext loaded = load_certificate(*options_.certificate);
  const std::lock_guard lock{mutex_};
  tls_ = std::move(loaded);
}

void Listener::accept() {
  acceptor_.async_accept([this](error_code error, tcp::socket socket) {
    if (!error) {
      admit(std::move(socket));
      return accept();
    }
    log::warning("cannot accept a connection: {}", error.message());
    pause_.expires_after(1s);
    pause_.async_wait([this](error_code) { accept(); });
  });
}

void Listener::admit(tcp::socket socket) {
  error_code gone;
  const tcp::endpoint remote = socket.remote_endpoint(gone);
  if (!gone) socket.set_option(tcp::no_delay{true}, gone);
  if (gone) return;
  ::fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
  const std::string peer = spelled(remote.address());
  std::string refusal = refusal_for(peer);
  const bool served = refusal.empty();
  if (!served && census_->channels.size() - census_->served >= kMostBeingRefused) return;

  const auto strike_off = [census = census_, served](Channel* channel) {
    const std::unique_ptr<Channel> owner{channel};
    census->channels.erase(channel);
    if (!served) return;
    --census->served;
    if (--census->served_by_peer[channel->peer()] == 0)
      census->served_by_peer.erase(channel->peer());
  };
  std::unique_lock lock{mutex_};
  std::shared_ptr<Channel> channel{new Channel{std::move(socket), peer, tls_}, strike_off};
  lock.unlock();
  census_->channels.insert(channel.get());
  if (served) {
    ++census_->served;
    ++census_->served_by_peer[peer];
  }
  greeter_(std::move(channel), std::move(refusal));
}

std::string Listener::refusal_for(const std::string& peer) const {
  if (census_->served >= options_.most_connections) {
    return fmt::format("weftd is at its limit of {} connections", options_.most_connections);
  }
  const auto open = census_->served_by_peer.find(peer);
  if (open == census_->served_by_peer.end() || open->second < options_.most_from_one_address ||
      is_within(peer, options_.gateways)) {
    return "";
  }
  return fmt::format("{} is at the limit of {} connections from one address", peer,
                     options_.most_from_one_address);
}

void Listener::patrol() {
  const auto present = Channel::Clock::now();
  for (Channel* channel : census_->channels) channel->enforce_deadline(present);
  patrol_.expires_after(250ms);
  patrol_.async_wait([this](error_code) { patrol(); });
}

}  // namespace weft::web
