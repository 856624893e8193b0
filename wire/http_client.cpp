#include "wire/http_client.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/client_options.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "wire/curl_handle.h"
#include "wire/token_file.h"

namespace weft::wire {
namespace {

using Headers = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

std::string checked_url(std::string url) {
  if (url.empty()) {
    throw Failure("no server is set", "give --server or WEFT_SERVER the address of weftd");
  }
  if (url.find("://") == std::string::npos) url.insert(0, "http://");
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed{curl_url(), curl_url_cleanup};
  const bool is_http = url.starts_with("http://") || url.starts_with("https://");
  if (!is_http || curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) {
    throw Failure(fmt::format("'{}' is not a server address", url), "write it as http://HOST:PORT");
  }
  while (url.ends_with('/')) url.pop_back();
  return url;
}

std::string read_token(const ServerAddress& server) {
  const std::filesystem::path& file = server.token_file;
  const std::string remedy =
      "give --token-file or WEFT_TOKEN_FILE a copy of weftd's " + server.usual_token;
  if (file.empty()) throw Failure("no token is set", remedy);
  std::string token;
  try {
    token = token_in(read_file(file));
  } catch (const std::system_error& error) {
    throw Failure(error.what(), remedy);
  }
  if (token.empty()) throw Failure(file.string() + " does not hold a token", remedy);
  return token;
}

bool is_vouched_for(const ServerAddress& server) {
  return server.token_file.empty() && server.vouch != nullptr;
}

void verify_certificates(CURL* curl) {
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 1L);
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 2L);
  curl_easy_setopt(curl, CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
}

Headers request_headers(const ServerAddress& server, std::string_view content_type) {
  const std::string proof =
      is_vouched_for(server) ? server.vouch() : "Bearer " + read_token(server);
  curl_slist* list = curl_slist_append(nullptr, ("Authorization: " + proof).c_str());
  if (!content_type.empty()) {
    list = curl_slist_append(list, fmt::format("Content-Type: {}", content_type).c_str());
  }
  list = curl_slist_append(list, "Expect:");  // Saves a round trip on large bodies.
  return {list, curl_slist_free_all};
}

struct BodySink {
  std::string& text;
  std::size_t largest;
};

std::size_t keep_body(char* data, std::size_t /*one*/, std::size_t size, void* sink) {
  const auto& [text, largest] = *static_cast<BodySink*>(sink);
  if (text.size() + size > largest) return 0;
  text.append(data, size);
  return size;
}

}  // namespace

struct HttpClient::Connection {
  CurlHandle curl = make_curl_handle(client_options().ca_file);
  std::array<char, CURL_ERROR_SIZE> error{};
};

HttpClient::HttpClient(ServerAddress server)
    : server_(std::move(server)), connection_(std::make_unique<Connection>()) {
  server_.url = checked_url(server_.url);
  if (!is_vouched_for(server_)) read_token(server_);
  CURL* curl = connection_->curl.get();
  verify_certificates(curl);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 5L);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, connection_->error.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_body);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  // Otherwise a timeout still waits for a name lookup that hangs.
  curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
#endif
}

HttpClient::~HttpClient() = default;

Reply HttpClient::post(std::string_view path, std::string_view body,
                       std::chrono::milliseconds timeout, const std::stop_token& stop) {
  return send({"POST", path, kBatchType, body}, timeout, stop);
}

Reply HttpClient::send(const Request& request, std::chrono::milliseconds timeout,
                       const std::stop_token& stop) {
  Reply reply;
  BodySink sink{reply.body, request.largest_reply};
  CURL* curl = connection_->curl.get();
  const Headers headers = request_headers(server_, request.content_type);
  curl_easy_setopt(curl, CURLOPT_URL, fmt::format("{}{}", server_.url, request.path).c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  if (request.content_type.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  } else {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.begin());
  }
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::max<long>(timeout.count(), 1));
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &sink);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
      throw Failure(fmt::format("cannot verify {}: {}", server_.url, connection_->error.data()),
                    "use the name in its certificate, and give --ca-file or WEFT_CA_FILE the "
                    "certificate of whoever signed it");
    }
    // The detailed message quotes elapsed times, so it would differ on every retry.
    const bool plain = code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT ||
                       connection_->error[0] == '\0';
    throw Unreachable(plain ? curl_easy_strerror(code) : connection_->error.data());
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  return reply;
}

}  // namespace weft::wire
