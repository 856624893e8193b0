#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "storage/sql.h"

namespace weft::storage {

/// Lends connections to any number of threads, and outlives outages of the server.
class Database {
 public:
  explicit Database(std::string url) : url_(std::move(url)) {}

  /// Calls `work(Connection&)` in one transaction, commits, and returns its result. If the
  /// connection turns out to have died while it was idle, `work` runs again on a new one.
  /// Throws Unavailable, SqlError, or what `work` throws.
  template <typename Work>
  auto transact(Work work) {
    using Result = std::invoke_result_t<Work, Connection&>;
    if constexpr (std::is_void_v<Result>) {
      run(work);
    } else {
      std::optional<Result> result;
      run([&](Connection& sql) { result.emplace(work(sql)); });
      return std::move(*result);
    }
  }

  /// Why the latest transaction could not reach the server; empty if it could.
  std::optional<std::string> outage() const;

 private:
  using Work = std::function<void(Connection&)>;

  void run(const Work& work);
  void run_on(std::unique_ptr<Connection> connection, const Work& work);
  std::unique_ptr<Connection> take_idle();
  void give_back(std::unique_ptr<Connection> connection);

  std::string url_;
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
  std::optional<std::string> outage_;
};

}  // namespace weft::storage
