#include "wire/curl_handle.h"

#include <stop_token>

namespace weft::wire {
namespace {

int check_stop(void* stop, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
               curl_off_t /*unused*/) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

CurlHandle make_curl_handle(const std::filesystem::path& authorities) {
  CurlHandle handle{curl_easy_init(), curl_easy_cleanup};
  CURL* curl = handle.get();
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  // A cluster's http_proxy leads to the internet, and should not see the token.
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_stop);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  if (!authorities.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, authorities.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  return handle;
}

}  // namespace weft::wire
