#pragma once

#include "collectors/mpi/backend/library.h"
#include "collectors/segment/layout.h"

namespace weft::mpi {

/// A program sends the same types to the same peers over and over, whatever the counts. This keeps
/// what was looked up for the latest of those. Use it under Exclusive.
class Shortcuts {
 public:
  struct Shortcut {
    MPI_Comm comm;
    Type type;  ///< Predefined.
    int destination;
    std::uint32_t type_size;
    segment::Tally* peer;

    bool is_for(MPI_Comm in, Type of, int to) const {
      return comm == in && type == of && destination == to;
    }
  };

  /// It may hold another. Only reading it needs the lock.
  Shortcut& place_of(MPI_Comm comm, Type type, int destination) {
    return shortcuts_[std::uint32_t(key_of(comm) * 8 + key_of(type) + destination) * 0x9e37'79b9 >>
                      24];
  }

  void keep(const Shortcut& shortcut) {
    place_of(shortcut.comm, shortcut.type, shortcut.destination) = shortcut;
  }
  /// For when a communicator is freed.
  void clear() { shortcuts_ = {}; }

 private:
  std::array<Shortcut, 256> shortcuts_{};  ///< No communicator's handle is 0.
};

inline constinit Shortcuts shortcuts;

}  // namespace weft::mpi
