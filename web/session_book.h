#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "model/time.h"

namespace weft::web {

inline constexpr std::chrono::seconds kSessionLength = std::chrono::days{30};

/// The browsers that have signed in, by the hashes of their cookies. A cookie is not the token,
/// because browsers also send it to every other port of its host. Sessions outlive a restart. Any
/// thread may use it, and token_of() never waits for the disk.
class SessionBook {
 public:
  explicit SessionBook(const std::filesystem::path& state_directory);

  /// Returns the cookie's value. `token` is a hash.
  std::string open(const std::string& token, Time now);
  void close(const std::string& session);

  /// The hash of the token that opened it, unless it is over.
  std::optional<std::string> token_of(const std::string& session, Time now) const;

 private:
  struct Session {
    std::string token;
    Time expires;
  };

  void make_room(const std::string& token, Time now);
  std::string lines() const;

  const std::filesystem::path file_;
  std::mutex changing_;       ///< Held across the write to disk. Its holder may read sessions_.
  mutable std::mutex mutex_;  ///< For sessions_.
  std::map<std::string, Session> sessions_;
};

}  // namespace weft::web
