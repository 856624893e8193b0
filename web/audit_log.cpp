#include "web/audit_log.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <deque>

#include "model/text.h"
#include "runtime/file_descriptor.h"
#include "runtime/log.h"
#include "web/json_lines.h"
#include "web/secrets.h"

namespace weft::web {
namespace {

constexpr std::uintmax_t kLargestFile = 16 << 20;
constexpr std::size_t kLongestText = 4000;
constexpr std::chrono::seconds kPauseBetweenRefusals{10};

std::string fit_to_keep(std::string text) {
  return valid_text(without_secrets(std::move(text)).substr(0, kLongestText));
}

}  // namespace

AuditLog::AuditLog(const std::filesystem::path& state_directory)
    : file_(state_directory / "audit.log"), older_file_(state_directory / "audit.log.1") {}

void AuditLog::record(const Request& request, const Caller& caller, Time at) try {
  const std::string path = fit_to_keep(fmt::format("/{}", fmt::join(request.path, "/")));
  const std::string body = fit_to_keep(request.body);
  log::info("change by {} ({} from {}): {} {} {}", caller.name, to_string(caller.via), request.peer,
            request.method, path, body);
  append(web::serialize({{"at", to_json(at)},
                         {"who", caller.name},
                         {"via", to_string(caller.via)},
                         {"address", request.peer},
                         {"method", request.method},
                         {"path", path},
                         {"body", null_if_empty(body)}}));
} catch (const std::system_error& error) {
  log::error("that change is missing from {}: {}", file_.string(), error.code().message());
}

void AuditLog::append(const std::string& line) {
  const std::lock_guard lock{files_};
  if (std::filesystem::exists(file_) && std::filesystem::file_size(file_) >= kLargestFile) {
    std::filesystem::rename(file_, older_file_);
  }
  const FileDescriptor file{::open(file_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600)};
  if (!file) throw std::system_error(errno, std::generic_category());
  // A crash or a full disk may have left half a line.
  char last = '\n';
  const bool torn =
      ::pread(file.get(), &last, 1, ::lseek(file.get(), 0, SEEK_END) - 1) == 1 && last != '\n';
  const std::string text = (torn ? "\n" : "") + line + '\n';
  errno = ENOSPC;  // For a short write, which sets none.
  if (::write(file.get(), text.data(), text.size()) != std::ssize(text) ||
      ::fdatasync(file.get()) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
}

void AuditLog::note_refusal(const Request& request, std::string_view route,
                            const HttpError& refusal) {
  const auto present = std::chrono::steady_clock::now();
  const std::lock_guard lock{refusals_};
  if (present < next_note_) {
    ++unnoted_;
    return;
  }
  next_note_ = present + kPauseBetweenRefusals;
  const std::size_t more = std::exchange(unnoted_, 0);
  log::info(
      "refused {} to {}: {}{}", route, request.peer, without_secrets(refusal.what()),
      more == 0 ? "" : fmt::format(" (and {} other requests since the last such line)", more));
}

Response AuditLog::changes(TimeRange range, std::size_t limit) const {
  std::deque<json::object> latest;
  bool truncated = false;
  const std::lock_guard lock{files_};
  for (const std::filesystem::path& file : {older_file_, file_}) {
    read_json_lines(file, [&](const json::object& line) {
      const Time at = time_in(line, "at").value();
      if (at < range.from || at > range.to) return;
      latest.push_front(line);
      if (latest.size() <= limit) return;
      latest.pop_back();
      truncated = true;
    });
  }
  return json_response(
      {{"changes", json::array(latest.begin(), latest.end())}, {"truncated", truncated}});
}

}  // namespace weft::web
