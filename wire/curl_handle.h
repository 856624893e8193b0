#pragma once

#include <curl/curl.h>

#include <filesystem>
#include <memory>

// For this folder's clients alone: it brings in libcurl's header.

namespace weft::wire {

using CurlHandle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

/// It uses no proxy and no signals. Each transfer must set CURLOPT_XFERINFODATA to a
/// std::stop_token, which ends it. `authorities`, unless empty, replaces the system's.
CurlHandle make_curl_handle(const std::filesystem::path& authorities);

}  // namespace weft::wire
