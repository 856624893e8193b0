#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>

namespace weft::wire {

inline constexpr std::string_view kBatchType = "application/vnd.weft.batch";

struct ServerAddress {
  std::string url;  ///< `http://HOST:PORT` or `https://...`, with or without a path prefix.
  std::filesystem::path token_file;
  std::string usual_token = "ingest.token";  ///< What to suggest if that file will not do.
  /// If there is no token file: gives each request's Authorization header, or throws Failure.
  std::string (*vouch)() = nullptr;
};

struct Request {
  const char* method = "GET";
  std::string_view path;          ///< Starts with a slash.
  std::string_view content_type;  ///< Empty if there is no body.
  std::string_view body;
  std::size_t largest_reply = 1 << 20;  ///< In bytes.
};

struct Reply {
  long status = 0;
  std::string body;
};

/// No reply came.
class Unreachable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One kept-alive connection to weftd, for one thread at a time. The token file is read for each
/// request, so it may be replaced while the program runs. An https server's certificate and name
/// are always verified.
class HttpClient {
 public:
  /// Throws Failure if the URL is missing or malformed, or the token cannot be read.
  explicit HttpClient(ServerAddress server);
  ~HttpClient();

  /// Throws Unreachable, or Failure if the token has gone or the server is not to be trusted.
  Reply send(const Request& request, std::chrono::milliseconds timeout,
             const std::stop_token& stop = {});

  /// Sends an encoded batch.
  Reply post(std::string_view path, std::string_view body, std::chrono::milliseconds timeout,
             const std::stop_token& stop = {});

  const std::string& url() const { return server_.url; }

 private:
  struct Connection;

  ServerAddress server_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace weft::wire
