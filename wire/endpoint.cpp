#include "wire/endpoint.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"
#include "runtime/files.h"
#include "wire/curl_handle.h"
#include "wire/token_file.h"

namespace weft::wire {
namespace {

/// Servers say why they refuse in their first few words.
std::size_t keep_beginning(char* data, std::size_t /*one*/, std::size_t size, void* kept) {
  constexpr std::size_t kMostKept = 200;
  auto& text = *static_cast<std::string*>(kept);
  text.append(data, std::min(size, kMostKept - text.size()));
  return size;
}

}  // namespace

std::optional<UrlParts> split_url(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed{curl_url(), curl_url_cleanup};
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const auto part = [&](CURLUPart which, std::string_view before = {}) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, 0);
    const std::unique_ptr<char, decltype(&curl_free)> owned{text, curl_free};
    return text != nullptr ? std::string{before} + text : "";
  };
  const std::string scheme = part(CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return std::nullopt;
  return UrlParts{scheme + part(CURLUPART_HOST, "://") + part(CURLUPART_PORT, ":"),
                  part(CURLUPART_PATH) + part(CURLUPART_QUERY, "?")};
}

struct EndpointClient::Connection {
  CurlHandle curl;
};

EndpointClient::EndpointClient(Endpoint endpoint)
    : endpoint_(std::move(endpoint)),
      connection_(std::make_unique<Connection>(make_curl_handle(endpoint_.ca_file))) {
  CURL* curl = connection_->curl.get();
  curl_easy_setopt(curl, CURLOPT_URL, endpoint_.url.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "weftd");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_beginning);
}

EndpointClient::~EndpointClient() = default;

PostResult EndpointClient::post(std::string_view body, std::chrono::milliseconds timeout,
                                const std::stop_token& stop) {
  std::string token;
  try {
    if (!endpoint_.token_file.empty()) token = token_in(read_file(endpoint_.token_file));
  } catch (const std::system_error& error) {
    return {.error = error.what()};
  }
  if (token.empty() && !endpoint_.token_file.empty())
    return {.error = endpoint_.token_file.string() + " does not hold a token"};

  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  if (!token.empty()) list = curl_slist_append(list, ("Authorization: Bearer " + token).c_str());
  for (const std::string& header : endpoint_.headers)
    list = curl_slist_append(list, header.c_str());
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{list,
                                                                            curl_slist_free_all};

  std::string reply;
  CURL* curl = connection_->curl.get();
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(timeout.count()));
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
  const CURLcode code = curl_easy_perform(curl);
  if (code == CURLE_PEER_FAILED_VERIFICATION) {
    return {.error =
                "its certificate is out of date, for another host, or from an authority that "
                "is not trusted; see outbound_ca_file"};
  }
  if (code != CURLE_OK) return {.error = curl_easy_strerror(code)};

  PostResult result;
  curl_off_t wait = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &result.status);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &wait);
  result.retry_after = std::chrono::seconds{std::clamp<curl_off_t>(wait, 0, 300)};
  if (result.status / 100 == 2) return result;
  result.error = fmt::format("it answered {}", result.status);
  // These two often quote the path.
  const bool may_quote =
      endpoint_.has_secret_path || result.status == 404 || result.status / 100 == 3;
  reply = reply.substr(0, reply.find_first_of("\r\n"));
  if (!reply.empty() && !may_quote) result.error += ": " + valid_text(reply);
  return result;
}

}  // namespace weft::wire
