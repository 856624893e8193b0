#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Plain requests and responses, which keep Beast inside server.cpp.

namespace weft::web {

using Fields = std::map<std::string, std::string, std::less<>>;

struct Request {
  std::string method;
  std::vector<std::string> path;  ///< The segments, decoded.
  Fields query;                   ///< Decoded.
  Fields headers;                 ///< By name in lower case. Those that repeat are joined.
  bool has_body = false;
  std::string body;
  std::string peer;  ///< The client's address.
  bool encrypted = false;

  /// Empty if it is absent.
  std::string_view header(std::string_view name) const;
};

/// The messages for one WebSocket client. They are pulled, one whenever the client has taken the
/// last, so a slow client skips ahead and nothing queues up for it.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Null when the client is up to date. Called by one thread at a time. If it throws, the
  /// connection is closed.
  virtual std::shared_ptr<const std::string> next() = 0;
};

struct Response {
  unsigned status = 200;
  std::string content_type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
  std::shared_ptr<Stream> stream;  ///< If set, the connection becomes a WebSocket.
};

/// `{"error": message}`.
Response error_response(unsigned status, std::string_view message);

/// Thrown to answer with error_response().
class HttpError : public std::runtime_error {
 public:
  HttpError(unsigned status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  unsigned status() const { return status_; }

 private:
  unsigned status_;
};

/// Each has threads of its own, so that none can starve another.
enum class Lane : std::uint8_t { kQueries, kUploads, kUsers, kMemory };

struct Screening {
  std::optional<Response> refusal;
  Lane lane = Lane::kQueries;
  std::size_t largest_body = 0;
};

/// Answers requests, on many threads at once. Neither function throws.
class Handler {
 public:
  virtual ~Handler() = default;

  /// Sees the request before its body is read, so that strangers cannot make the server buffer one.
  /// It must not block.
  virtual Screening screen(const Request& request) = 0;

  virtual Response handle(const Request& request) = 0;
};

}  // namespace weft::web
