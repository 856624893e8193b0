#pragma once

#include "collectors/mpi/backend/communicators.h"
#include "collectors/mpi/backend/ledger.h"

namespace weft::mpi {

/// This rank's part in one collective call. Each way to enter it returns the bytes entered.
///
/// Between two groups there is no one group for a model to expand, so there the data is entered
/// as going straight to each rank that receives it.
class Collective {
 public:
  explicit Collective(MPI_Comm comm) : communicator_(describe(comm)) {}

  /// False if memory ran out. Nothing else may be called then.
  explicit operator bool() const { return communicator_ != nullptr; }

  int rank() const { return communicator_->rank; }
  int local_size() const { return communicator_->local_size; }
  int peer_count() const { return communicator_->peers.size(); }
  bool is_inter() const { return communicator_->is_inter; }
  bool is_root(int root) const { return is_inter() ? root == MPI_ROOT : root == rank(); }

  std::uint64_t in_group(segment::Operation operation, std::uint64_t bytes, int root = 0) const {
    if (is_inter() || communicator_->peers.has_outsiders()) return bytes;
    segment::Offset group = segment::load(communicator_->group);
    if (group == 0) {
      group = ledger.group(communicator_->peers.runs());
      segment::store(communicator_->group, group);
    }
    if (group != 0) ledger.add_collective(group, operation, root, bytes);
    return bytes;
  }

  /// A rank's part for itself counts as payload, but is no traffic.
  std::uint64_t to_peer(int position, std::uint64_t bytes) const {
    if (bytes != 0 && (is_inter() || position != rank())) {
      ledger.add_message(communicator_->peers.at(position), segment::Traffic::kCollective, bytes);
    }
    return bytes;
  }

  template <typename BytesFor>
  std::uint64_t to_each(BytesFor bytes_for) const {
    std::uint64_t total = 0;
    for (int i = 0; i < peer_count(); ++i) total += to_peer(i, bytes_for(i));
    return total;
  }

  /// Every rank needs the same `bytes`.
  std::uint64_t to_all(segment::Operation operation, std::uint64_t bytes, int root = 0) const {
    if (is_inter()) to_each([&](int /*position*/) { return bytes; });
    return in_group(operation, bytes, root);
  }

  /// Every rank gets a part of its own, all of one size.
  std::uint64_t in_parts(segment::Operation operation, std::uint64_t part, int root = 0) const {
    if (is_inter()) return to_each([&](int /*position*/) { return part; });
    return in_group(operation, part * peer_count(), root);
  }

  std::uint64_t to_root(segment::Operation operation, std::uint64_t bytes, int root) const {
    return is_inter() ? to_peer(root, bytes) : in_group(operation, bytes, root);
  }

 private:
  Communicator* communicator_;
};

}  // namespace weft::mpi
