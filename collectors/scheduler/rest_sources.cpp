#include <curl/curl.h>
#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <memory>

#include "collectors/scheduler/client_program.h"
#include "collectors/scheduler/hook_event.h"
#include "collectors/scheduler/sources.h"
#include "formats/scanner.h"
#include "runtime/failure.h"
#include "runtime/files.h"

namespace weft::scheduler {
namespace {

constexpr std::size_t kLargestReply = std::size_t{2} << 30;

std::string token_for(const RestAddress& address) {
  const std::string text =
      address.token_file.empty() ? own_variable("SLURM_JWT") : read_file(address.token_file);
  formats::Scanner scanner{std::string_view{text}.substr(0, text.find_first_of("\r\n"))};
  scanner.take("SLURM_JWT=");
  return std::string{scanner.word()};
}

using Headers = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

Headers credentials(const RestAddress& address) {
  const std::string token = token_for(address);
  if (token.empty()) return {nullptr, curl_slist_free_all};
  curl_slist* headers = curl_slist_append(nullptr, ("X-SLURM-USER-TOKEN: " + token).c_str());
  // Releases before 23.02 want the name too.
  if (const passwd* user = ::getpwuid(::geteuid())) {
    headers =
        curl_slist_append(headers, fmt::format("X-SLURM-USER-NAME: {}", user->pw_name).c_str());
  }
  return {headers, curl_slist_free_all};
}

std::size_t append_to(char* data, std::size_t /*one*/, std::size_t size, void* body) {
  auto& text = *static_cast<std::string*>(body);
  if (text.size() + size > kLargestReply) return 0;
  text.append(data, size);
  return size;
}

std::string get(const RestAddress& address, const std::string& path) {
  constexpr std::string_view kUnix = "unix:";
  const bool is_local = address.url.starts_with(kUnix);
  const std::string base = address.url.substr(0, address.url.find_last_not_of('/') + 1);
  const std::string url = (is_local ? "http://localhost" : base) + path;
  const Headers headers = credentials(address);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl{curl_easy_init(),
                                                                 curl_easy_cleanup};
  const auto set = [&](CURLoption name, auto value) { curl_easy_setopt(curl.get(), name, value); };
  std::string body;
  if (is_local) set(CURLOPT_UNIX_SOCKET_PATH, address.url.c_str() + kUnix.size());
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_PROXY, "");
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_TIMEOUT, static_cast<long>(kPatience.count()));
  set(CURLOPT_WRITEFUNCTION, append_to);
  set(CURLOPT_WRITEDATA, &body);
  if (const CURLcode error = curl_easy_perform(curl.get()); error != CURLE_OK) {
    throw Failure(fmt::format("cannot reach {}: {}", address.url, curl_easy_strerror(error)),
                  "check that slurmrestd listens there");
  }
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status == 200) return body;
  const auto error = std::min(body.find("\"errors\""), body.size());
  throw Failure(fmt::format("{} answered {} to {}: {:.200}", address.url, status, path,
                            error < body.size() ? body.substr(error) : body),
                status == 401 ? "give --slurm-token-file the output of scontrol token"
                              : "check the token, and slurmrestd's log");
}

/// The highest N of the paths `/SERVICE/v0.0.N/jobs` in an OpenAPI description, or 0.
int newest_version(std::string description, std::string_view service) {
  std::erase(description, '\\');
  const std::string prefix = fmt::format("\"/{}/v0.0.", service);
  int newest = 0;
  for (formats::Scanner scanner{description}; scanner.skip_past(prefix);) {
    const int version = scanner.number<int>().value_or(0);
    if (scanner.take("/jobs")) newest = std::max(newest, version);
  }
  return newest;
}

std::string accounts_path(int version, Time since) {
  constexpr int kFirstWithUnixTimes = 40;
  return fmt::format(
      "/slurmdb/v0.0.{}/jobs?skip_steps=true&start_time={}", version,
      version < kFirstWithUnixTimes ? relative_time(since) : std::to_string(unix_ms(since) / 1000));
}

}  // namespace

std::vector<Source> rest_sources(const RestAddress& address) {
  const std::string description = get(address, "/openapi.json");
  std::vector<Source> sources;
  if (const int version = newest_version(description, "slurm")) {
    const std::string path = fmt::format("/slurm/v0.0.{}/jobs", version);
    sources.push_back({"slurmrestd", "", Source::Scope::kWholeQueue,
                       [=](Time) { return formats::read_jobs(get(address, path)); }});
  }
  if (const int version = newest_version(description, "slurmdb")) {
    sources.push_back({"slurmrestd accounting", "", Source::Scope::kHistory, [=](Time since) {
                         return formats::read_jobs(get(address, accounts_path(version, since)));
                       }});
  }
  if (!sources.empty()) return sources;
  throw Failure(address.url + " offers no list of jobs", "give the address of slurmrestd");
}

}  // namespace weft::scheduler
