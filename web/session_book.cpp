#include "web/session_book.h"

#include <algorithm>

#include "runtime/files.h"
#include "runtime/log.h"
#include "web/json_lines.h"
#include "web/secrets.h"

namespace weft::web {
namespace {

constexpr std::size_t kMostSessions = 20'000;
/// So that one token's holder cannot sign everybody else out.
constexpr std::size_t kMostOfOneToken = 1000;

}  // namespace

SessionBook::SessionBook(const std::filesystem::path& state_directory)
    : file_(state_directory / "sessions.json") {
  const auto damaged = read_json_lines(file_, [this](const json::object& line) {
    sessions_.emplace(text_in(line, "sha256"),
                      Session{text_in(line, "token_sha256"), time_in(line, "expires").value()});
  });
  if (damaged != 0) log::warning("{} is damaged; some browsers must sign in again", file_.string());
}

std::string SessionBook::open(const std::string& token, Time now) {
  std::string secret = make_secret();
  const std::lock_guard one_at_a_time{changing_};
  {
    const std::lock_guard lock{mutex_};
    make_room(token, now);
    sessions_.emplace(hash_of(secret), Session{token, now + kSessionLength});
  }
  try {
    write_private_file(file_, lines(), Durability::kCached);
  } catch (const std::system_error& error) {
    // A full disk is when an admin most needs to sign in.
    log::warning("{}; a new session will end with weftd", error.what());
  }
  return secret;
}

void SessionBook::close(const std::string& session) try {
  const std::lock_guard one_at_a_time{changing_};
  {
    const std::lock_guard lock{mutex_};
    if (sessions_.erase(session) == 0) return;
  }
  replace_for_good(file_, lines());
} catch (const std::system_error& error) {
  log::error("{}; a session that has ended would be valid again after a restart", error.what());
}

std::optional<std::string> SessionBook::token_of(const std::string& session, Time now) const {
  const std::lock_guard lock{mutex_};
  const auto found = sessions_.find(session);
  if (found == sessions_.end() || found->second.expires <= now) return std::nullopt;
  return found->second.token;
}

void SessionBook::make_room(const std::string& token, Time now) {
  std::erase_if(sessions_, [&](const auto& entry) { return entry.second.expires <= now; });
  const auto is_its = [&](const auto& entry) { return entry.second.token == token; };
  const bool has_enough = std::size_t(std::ranges::count_if(sessions_, is_its)) >= kMostOfOneToken;
  if (!has_enough && sessions_.size() < kMostSessions) return;
  sessions_.erase(std::ranges::min_element(sessions_, {}, [&](const auto& entry) {
    return std::pair{has_enough && !is_its(entry), entry.second.expires};
  }));
}

std::string SessionBook::lines() const {
  std::string text;
  for (const auto& [hash, session] : sessions_) {
    text += web::serialize(
        {{"sha256", hash}, {"token_sha256", session.token}, {"expires", to_json(session.expires)}});
    text += '\n';
  }
  return text;
}

}  // namespace weft::web
