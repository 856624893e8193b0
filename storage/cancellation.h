#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

// Lets a program that is stopping cut its long transactions short, on all its connections.

namespace weft::storage {

/// Until the thread is stopped, every transaction that has been open for longer than `patience`
/// fails with Unavailable. Shorter ones, such as the last writes, go on as usual.
std::jthread cancel_slow_transactions(std::chrono::milliseconds patience);

/// A Connection holds one for as long as it has a transaction open.
class OpenTransaction {
 public:
  /// `interrupt` ends the statement that is running, if any. Another thread calls it.
  explicit OpenTransaction(std::function<void()> interrupt);
  ~OpenTransaction();

  /// Throws Unavailable if it has been cancelled. The server can only be interrupted during a
  /// statement, so call this before each.
  void check() const;

 private:
  friend std::jthread cancel_slow_transactions(std::chrono::milliseconds patience);

  const std::function<void()> interrupt_;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::atomic<bool> cancelled_ = false;
};

}  // namespace weft::storage
