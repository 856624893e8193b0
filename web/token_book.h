#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "model/time.h"
#include "web/caller.h"

namespace weft::web {

struct Token {
  std::string name;
  Role role = Role::kViewer;
  std::string user;  ///< For Role::kUser.
  std::optional<Time> created;
  std::string created_by;
  std::optional<Time> expires;
  bool in_file = false;  ///< It was handed out as NAME.token in the state directory.
};

/// The tokens, by their hashes. They live in the state directory, so they work while the database
/// is down. Any thread may use it, and find() never waits for the disk.
class TokenBook {
 public:
  /// Makes the tokens admin, viewer, metrics and ingest if they are missing, and hands each out
  /// as NAME.token. That file may be deleted; while it exists, what it holds is the token.
  /// Throws Failure.
  explicit TokenBook(std::filesystem::path state_directory);

  /// It may have expired.
  std::optional<Token> find(const std::string& hash) const;
  /// By name.
  std::vector<Token> all() const;

  // These throw HttpError, and then have changed nothing.

  /// Returns the secret, which is not kept.
  std::string add(const Token& token);
  /// One of the first four is replaced by a new one, which is handed out in its file.
  void revoke(const std::string& name);

 private:
  using Tokens = std::map<std::string, Token>;

  /// Whether that changed the tokens.
  bool provide_for(Role role);
  void store(const Tokens& tokens) const;
  void adopt(Tokens tokens);

  const std::filesystem::path directory_;
  std::mutex changing_;       ///< Held across the write to disk. Its holder may read tokens_.
  mutable std::mutex mutex_;  ///< For tokens_.
  Tokens tokens_;
};

}  // namespace weft::web
