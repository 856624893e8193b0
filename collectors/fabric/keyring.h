#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <unordered_map>
#include <vector>

#include "model/guid.h"

namespace weft::fabric {

/// Either may be empty.
struct KeyFiles {
  std::filesystem::path shared;  ///< Holds one key.
  std::filesystem::path
      guid2mkey;  ///< OpenSM's. Its `neighbors` is read too, if it lies beside it.
};

/// The M_Keys of a subnet's ports. Without files, every key is 0. For one thread.
class Keyring {
 public:
  Keyring() = default;
  /// Throws Failure.
  explicit Keyring(KeyFiles files);

  /// Reads the files again if they have changed. If that fails, it warns and keeps what it has.
  void refresh();

  std::uint64_t key_of(Guid port_guid) const;
  bool has_own_key(Guid port_guid) const { return own_.contains(port_guid); }

  /// The port that OpenSM last saw at the far end. Both are named by port GUID.
  std::optional<Guid> neighbour_of(PortId port) const;

  /// For a port that nothing is known of: one holder of each key, the commonest first. Only the
  /// shared key's, an empty GUID, if there are too many to try.
  const std::vector<Guid>& guesses() const { return guesses_; }

 private:
  std::vector<std::filesystem::file_time_type> versions() const;
  void choose_guesses();

  KeyFiles files_;
  std::vector<std::filesystem::file_time_type> versions_;
  std::uint64_t shared_ = 0;
  std::unordered_map<Guid, std::uint64_t> own_;
  std::unordered_map<PortId, Guid> neighbours_;
  std::vector<Guid> guesses_{Guid{}};
};

}  // namespace weft::fabric
