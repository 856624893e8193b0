#pragma once

#include "collectors/mpi/backend/communicators.h"
#include "collectors/mpi/backend/persistent.h"

namespace weft::mpi {

/// This rank's part in one collective call. Each way to enter it returns the bytes entered.
///
/// Between two groups there is no one group for a model to expand, so there the data is entered
/// as going straight to each rank that receives it. Where the library measures the traffic of
/// collectives, none is entered here.
class Collective {
 public:
  /// With a plan, the traffic goes there for later.
  Collective(Communicator& communicator, bool non_blocking, Plan* plan)
      : communicator_(communicator), non_blocking_(non_blocking), plan_(plan) {}

  int rank() const { return communicator_.rank; }
  int local_size() const { return communicator_.local_size; }
  int peer_count() const { return communicator_.peers.size(); }
  bool is_inter() const { return communicator_.is_inter; }
  bool is_root(int root) const { return is_inter() ? root == MPI_ROOT : root == rank(); }

  Bytes in_group(segment::Operation operation, Bytes bytes, int root = 0) const {
    if (is_inter() || communicator_.peers.has_outsiders() || !ledger.models_collectives())
      return bytes;
    segment::Offset group = segment::load(communicator_.group);
    if (group == 0) {
      group = ledger.group(communicator_.peers.runs());
      segment::store(communicator_.group, group);
    }
    if (group == 0) return bytes;
    const segment::CollectiveRecord kind{.group = group,
                                         .root = static_cast<std::uint32_t>(root),
                                         .operation = operation,
                                         .non_blocking = non_blocking_};
    enter(ledger.collective_tally(kind, bytes), bytes);
    return bytes;
  }

  /// A rank's part for itself counts as payload, but is no traffic.
  Bytes to_peer(int position, Bytes bytes) const {
    if (bytes != 0 && (is_inter() || position != rank()) && ledger.models_collectives()) {
      enter(ledger.peer_tally(communicator_.peers.at(position), Channel::kCollective), bytes);
    }
    return bytes;
  }

  template <typename BytesFor>
  Bytes to_each(BytesFor bytes_for) const {
    Bytes total = 0;
    for (int i = 0; i < peer_count(); ++i) total += to_peer(i, bytes_for(i));
    return total;
  }

  template <typename BytesFor>
  Bytes to_neighbours(BytesFor bytes_for) const {
    Bytes total = 0;
    for (int i = 0; i < communicator_.neighbours.size(); ++i) {
      const WorldRank position = communicator_.neighbours.at(i);
      if (position != kNoPeer) total += to_peer(static_cast<int>(position), bytes_for(i));
    }
    return total;
  }

  /// Every rank needs the same `bytes`.
  Bytes to_all(segment::Operation operation, Bytes bytes, int root = 0) const {
    if (is_inter()) to_each([&](int /*position*/) { return bytes; });
    return in_group(operation, bytes, root);
  }

  /// Every rank gets a part of its own, all of one size.
  Bytes in_parts(segment::Operation operation, Bytes part, int root = 0) const {
    if (is_inter()) return to_each([&](int /*position*/) { return part; });
    return in_group(operation, part * peer_count(), root);
  }

  Bytes to_root(segment::Operation operation, Bytes bytes, int root) const {
    return is_inter() ? to_peer(root, bytes) : in_group(operation, bytes, root);
  }

 private:
  void enter(segment::Tally* tally, Bytes bytes) const {
    if (plan_ != nullptr) return plan_->add(tally, bytes);
    if (tally != nullptr) ledger.add_to(Exclusive{}, *tally, bytes);
  }

  Communicator& communicator_;
  bool non_blocking_;
  Plan* plan_;
};

}  // namespace weft::mpi
