#include "web/token_book.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/failure.h"
#include "runtime/files.h"
#include "web/json_lines.h"
#include "web/secrets.h"

namespace weft::web {
namespace {

constexpr const char* kStore = "tokens.json";
constexpr std::size_t kMostTokens = 10'000;

const std::string& name_of(const std::pair<const std::string, Token>& entry) {
  return entry.second.name;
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
                          .expires = time_in(line, "expires")});
  });
  if (damaged != 0) {
    throw Failure(fmt::format("{}, line {} is damaged", (directory_ / kStore).string(), damaged),
                  "delete that line, and make its token again");
  }
  for (const Role role : {Role::kAdmin, Role::kViewer, Role::kMetrics, Role::kIngest}) {
    load_file(role);
  }
}

void TokenBook::load_file(Role role) {
  constexpr std::size_t kShortest = 16;
  const std::string name{to_string(role)};
  const std::filesystem::path file = directory_ / (name + ".token");
  if (!std::filesystem::exists(file)) replace_for_good(file, make_secret() + '\n');
  std::string secret = read_file(file);
  secret.erase(secret.find_last_not_of(" \t\r\n") + 1);
  if (secret.size() < kShortest) {
    throw Failure(fmt::format("{} holds fewer than {} characters", file.string(), kShortest),
                  "delete it, and weftd writes a new one");
  }
  if (!tokens_.emplace(hash_of(secret), Token{.name = name, .role = role, .in_file = true})
           .second) {
    throw Failure(fmt::format("two of the tokens in {} are the same", directory_.string()),
                  fmt::format("delete {}.token, and weftd writes a new one", name));
  }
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
  if (revoked.in_file) {
    const std::string secret = make_secret();
    save(directory_ / (name + ".token"), secret + '\n');
    tokens.emplace(hash_of(secret), revoked);
  } else {
    store(tokens);
  }
  adopt(std::move(tokens));
}

void TokenBook::store(const Tokens& tokens) const {
  std::string lines;
  for (const auto& [hash, token] : tokens) {
    if (token.in_file) continue;
    lines += web::serialize({{"name", token.name},
                             {"role", to_string(token.role)},
                             {"user", null_if_empty(token.user)},
                             {"created", to_json(token.created)},
                             {"created_by", token.created_by},
                             {"expires", to_json(token.expires)},
                             {"sha256", hash}});
    lines += '\n';
  }
  save(directory_ / kStore, lines);
}

void TokenBook::adopt(Tokens tokens) {
  const std::lock_guard lock{mutex_};
  tokens_.swap(tokens);
}

}  // namespace weft::web
