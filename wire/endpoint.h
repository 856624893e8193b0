#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace weft::wire {

/// Somebody else's HTTP server, which weftd posts to.
struct Endpoint {
  std::string url;                   ///< A user and password in it give basic authentication.
  std::filesystem::path token_file;  ///< A bearer token, if set. It is read for each request.
  std::filesystem::path ca_file;     ///< In place of the system's authorities, if set.
  std::vector<std::string> headers;  ///< Each as `Name: value`.
  bool has_secret_path = false;      ///< Replies are then never quoted, as they may repeat it.
};

struct UrlParts {
  std::string origin;  ///< `https://HOST:PORT`, which is safe to show.
  std::string path;    ///< With the query.
};

/// Empty unless it is a URL for HTTP or HTTPS.
std::optional<UrlParts> split_url(const std::string& url);

struct PostResult {
  long status = 0;    ///< 0 if no reply came.
  std::string error;  ///< Empty for a status of 2xx. It has no part of the URL but the host.
  std::chrono::seconds retry_after{};
};

/// One kept-alive connection, for one thread at a time. It uses no proxy and follows no redirect,
/// either of which would take the credentials elsewhere.
class EndpointClient {
 public:
  explicit EndpointClient(Endpoint endpoint);
  ~EndpointClient();

  PostResult post(std::string_view body, std::chrono::milliseconds timeout,
                  const std::stop_token& stop = {});

 private:
  struct Connection;

  Endpoint endpoint_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace weft::wire
