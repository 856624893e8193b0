#pragma once

#include "collectors/mpi/backend/call.h"
#include "collectors/mpi/backend/scratch.h"

namespace weft::mpi {

/// A receive, or a read from a file, that has yet to complete.
class Receive {
 public:
  Receive() = default;
  /// `posted_by` gets the bytes when they arrive. `to_read` is 0 for a message.
  Receive(Function posted_by, Bytes to_read = 0)
      : packed_(to_read << 16 | std::uint16_t(posted_by)) {}

  void credit(const Lock auto& lock, const MPI_Status& status) const {
    if (packed_ == std::uint16_t(Function::Irecv) && has_message(status)) [[likely]] {
      ledger.add_late(lock, Function::Irecv, transferred(status));
    } else if (const Bytes to_read = packed_ >> 16; to_read != 0) {
      ledger.add_late(lock, Function(packed_ & 0xffff), std::min(transferred(status), to_read));
    } else if (has_message(status)) {
      ledger.add_late(lock, Function(packed_), transferred(status));
    }
  }

 private:
  std::uint64_t packed_;
};

/// By request, or for a split read by file; use it under Exclusive.
inline constinit QuickTable<Receive> receives;

template <typename Handle>
Payload await(Handle handle, Receive receive) {
  const Exclusive lock;
  receives.put(key_of(handle), receive);
  return kNoPayload;
}

// What follows are ways to credit the receives that a wait or test completes. The library
// overwrites their handles, and tells their sizes only if it is given statuses: so each points the
// caller's pointer at statuses of its own if need be. And another thread may be given the same
// handle the moment that one completes: so receives are taken out of the table beforehand, and
// those that live on are put back.

/// For MPI_Wait and MPI_Test. `complete` takes the status, and `is_done` is asked if it succeeds.
int complete_one(auto& call, const MPI_Request* request, MPI_Status* status, auto complete,
                 auto is_done) {
  using Held = ExclusiveIn<decltype(call)>;
  if (!call.is_counted() || request == nullptr) [[unlikely]]
    return complete(status);
  const MPI_Request handle = *request;
  Receive receive{};
  const bool is_receive = [&] {
    const Held lock;
    return receives.take(key_of(handle), receive);
  }();
  if (!is_receive) return complete(status);

  MPI_Status own;
  if (status == MPI_STATUS_IGNORE) status = &own;
  const int result = complete(status);
  const Held lock;
  call.enter(lock);
  if (result == MPI_SUCCESS && is_done()) [[likely]]
    receive.credit(lock, *status);
  if (*request == handle) [[unlikely]]
    receives.put(key_of(handle), receive);
  return result;
}

/// The same for calls that complete all their requests or none.
int complete_all(auto& call, int count, const MPI_Request* requests, MPI_Status* statuses,
                 auto complete, auto is_done) {
  using Held = ExclusiveIn<decltype(call)>;
  struct Claimed {
    Receive receive;
    MPI_Request handle;
    int index;
  };
  if (!call.is_counted() || count <= 0 || requests == nullptr) [[unlikely]]
    return complete(statuses);
  Scratch<Claimed> claimed_room;
  Scratch<MPI_Status> status_room;
  Claimed* const first = claimed_room.reserve(count);
  MPI_Status* const told = statuses == MPI_STATUSES_IGNORE ? status_room.reserve(count) : statuses;
  if (first == nullptr || told == nullptr) [[unlikely]]
    return complete(statuses);
  Claimed* last = first;
  {
    const Held lock;
    for (int i = 0; i < count; ++i) {
      const MPI_Request handle = requests[i];
      if (Receive receive{}; receives.take(key_of(handle), receive)) *last++ = {receive, handle, i};
    }
  }

  const int result = complete(last == first ? statuses : told);
  const bool completed = result == MPI_SUCCESS && is_done();
  const Held lock;
  call.enter(lock);
  for (const auto& [receive, handle, index] : std::span{first, last}) {
    if (completed) [[likely]]
      receive.credit(lock, told[index]);
    if (requests[index] == handle) [[unlikely]]
      receives.put(key_of(handle), receive);
  }
  return result;
}

/// For calls that complete any or some. Programs poll many requests with these, so below
/// MPI_THREAD_MULTIPLE only those that complete are looked up.
class PartialCompletion {
 public:
  PartialCompletion(const Call& call, int count, const MPI_Request* requests, MPI_Status*& statuses,
                    int status_count)
      : requests_(requests) {
    if (!call.is_counted() || count <= 0 || requests == nullptr) return;
    watched_ = watched_room_.reserve(count);
    statuses_ = statuses == MPI_STATUSES_IGNORE ? status_room_.reserve(status_count) : statuses;
    const Exclusive lock;
    if (watched_ == nullptr || statuses_ == nullptr) return;
    statuses = statuses_;
    count_ = count;
    for (int i = 0; i < count; ++i) {
      watched_[i].handle = requests[i];
      watched_[i].is_claimed = threaded && receives.take(key_of(requests[i]), watched_[i].receive);
    }
  }

  /// The first `completed` statuses belong to those indices. Either may be MPI_UNDEFINED.
  void finish(int result, int completed, const int* indices) const {
    if (count_ == 0) return;
    const Exclusive lock;
    // A call that fails may have ended any of them.
    for (int i = 0; i < count_ && result != MPI_SUCCESS; ++i) claim(watched_[i]);
    for (int i = 0; i < completed; ++i) {
      if (indices[i] < 0 || indices[i] >= count_) continue;
      Watched& watched = watched_[indices[i]];
      claim(watched);
      if (watched.is_claimed) watched.receive.credit(lock, statuses_[i]);
      put_back(indices[i]);
    }
    for (int i = 0; i < count_ && (threaded || result != MPI_SUCCESS); ++i) put_back(i);
  }

 private:
  struct Watched {
    Receive receive;
    MPI_Request handle;
    bool is_claimed;  ///< It is a receive, and has been taken out of the table.
  };

  static void claim(Watched& watched) {
    if (!threaded) watched.is_claimed = receives.take(key_of(watched.handle), watched.receive);
  }

  void put_back(int index) const {
    Watched& watched = watched_[index];
    if (std::exchange(watched.is_claimed, false) && requests_[index] == watched.handle)
      receives.put(key_of(watched.handle), watched.receive);
  }

  const MPI_Request* requests_;
  MPI_Status* statuses_ = nullptr;
  Watched* watched_ = nullptr;
  int count_ = 0;  ///< 0 if there is nothing to follow.
  Scratch<Watched> watched_room_;
  Scratch<MPI_Status> status_room_;
};

}  // namespace weft::mpi
