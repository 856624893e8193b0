#include "web/token_book.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/log.h"
#include "web/json_lines.h"
#include "web/secrets.h"

namespace weft::web {
namespace {

constexpr const char* kStore = "tokens.json";
constexpr std::array kFirstRoles{Role::kAdmin, Role::kViewer, Role::kMetrics, Role::kIngest};
constexpr std::size_t kMostTokens = 10'000;

const std::string& name_of(const std::pair<const std::string, Token>& entry) {
  return entry.second.name;
}

bool is_one_of_the_first(const std::string& name) {
  return std::ranges::any_of(kFirstRoles, [&](Role role) { return to_string(role) == name; });
}

std::string lines_of(const std::map<std::string, Token>& tokens) {
  std::string lines;
  for (const auto& [hash, token] : tokens) {
    lines += web::serialize({{"name", token.name},
                             {"role", to_string(token.role)},
                             {"user", null_if_empty(token.user)},
                             {"created", to_json(token.created)},
                             {"created_by", token.created_by},
                             {"expires", to_json(token.expires)},
                             {"sha256", hash}});
    lines += '\n';
  }
  return lines;
}

void save(const std::filesystem::path& file, std::string_view contents) try {
  replace_for_good(file, contents);
} catch (const std::system_error& error) {
  throw HttpError(507, fmt::format("nothing has changed: {}", error.what()));
}

}  // namespace

TokenBook::TokenBook(std::filesystem::path state_directory)
    : directory_(std::move(state_directory)) {
  const auto damaged = read_json_lines(directory_ / kStore, [this](const json::object& line) {
    tokens_.emplace(text_in(line, "sha256"),
                    Token{.name = text_in(line, "name"),
                          .role = parse_role(text_in(line, "role")).value(),
                          .user = text_in(line, "user"),
                          .created = time_in(line, "created"),
                          .created_by = text_in(line, "created_by"),
                          .expires = time_in(line, "expires"),
                          .in_file = is_one_of_the_first(text_in(line, "name"))});
  });
  if (damaged != 0) {
    throw Failure(fmt::format("{}, line {} is damaged", (directory_ / kStore).string(), damaged),
                  "delete that line, and make its token again");
  }
  bool changed = false;
  for (const Role role : kFirstRoles) changed |= provide_for(role);
  if (changed) replace_for_good(directory_ / kStore, lines_of(tokens_));
}

bool TokenBook::provide_for(Role role) {
  constexpr std::size_t kShortest = 16;
  const std::string name{to_string(role)};
  const std::filesystem::path file = directory_ / (name + ".token");
  const auto known = std::ranges::find(tokens_, name, name_of);
  const bool has_file = std::filesystem::exists(file);
  if (!has_file && known != tokens_.end()) {
    log::info("{0}.token is gone; its copies work until 'weft token revoke {0}'", name);
    return false;
  }
  std::string secret = has_file ? read_file(file) : "";
  secret.erase(secret.find_last_not_of(" \t\r\n") + 1);
  if (secret.empty()) {
    secret = make_secret();
    replace_for_good(file, secret + '\n');
  }
  if (secret.size() < kShortest) {
    throw Failure(fmt::format("{} holds fewer than {} characters", file.string(), kShortest),
                  "empty it, and weftd writes a new one");
  }
  const std::string hash = hash_of(secret);
  if (known != tokens_.end()) {
    if (known->first == hash) return false;
    tokens_.erase(known);
  }
  if (!tokens_.emplace(hash, Token{.name = name, .role = role, .in_file = true}).second) {
    throw Failure(fmt::format("two of the tokens in {} are the same", directory_.string()),
                  fmt::format("empty {}.token, and weftd writes a new one", name));
  }
  return true;
}

std::optional<Token> TokenBook::find(const std::string& hash) const {
  const std::lock_guard lock{mutex_};
  const auto found = tokens_.find(hash);
  return found == tokens_.end() ? std::nullopt : std::optional{found->second};
}

std::vector<Token> TokenBook::all() const {
  std::vector<Token> list;
  {
    const std::lock_guard lock{mutex_};
    list.reserve(tokens_.size());
    for (const auto& [hash, token] : tokens_) list.push_back(token);
  }
  std::ranges::sort(list, {}, &Token::name);
  return list;
}

std::string TokenBook::add(const Token& token) {
  const std::lock_guard one_at_a_time{changing_};
  if (std::ranges::find(tokens_, token.name, name_of) != tokens_.end()) {
    throw HttpError(409, fmt::format("there is a token '{}' already; revoke it first", token.name));
  }
  if (tokens_.size() >= kMostTokens) {
    throw HttpError(409, fmt::format("the limit is {} tokens; revoke some", kMostTokens));
  }
  std::string secret = make_secret();
  Tokens tokens = tokens_;
  tokens.emplace(hash_of(secret), token);
  store(tokens);
  adopt(std::move(tokens));
  return secret;
}

void TokenBook::revoke(const std::string& name) {
  const std::lock_guard one_at_a_time{changing_};
  Tokens tokens = tokens_;
  const auto found = std::ranges::find(tokens, name, name_of);
  if (found == tokens.end()) throw HttpError(404, "no token has that name");
  const Token revoked = tokens.extract(found).mapped();
  const std::string secret = make_secret();
  if (revoked.in_file) tokens.emplace(hash_of(secret), revoked);
  store(tokens);
  try {
    if (revoked.in_file) save(directory_ / (name + ".token"), secret + '\n');
  } catch (const HttpError&) {
    store(tokens_);
    throw;
  }
  adopt(std::move(tokens));
}

void TokenBook::store(const Tokens& tokens) const { save(directory_ / kStore, lines_of(tokens)); }

void TokenBook::adopt(Tokens tokens) {
  const std::lock_guard lock{mutex_};
  tokens_.swap(tokens);
}

}  // namespace weft::web
