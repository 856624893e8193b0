#include "storage/database.h"

#include "runtime/failure.h"

namespace weft::storage {

void Database::run(const Work& work) {
  try {
    if (auto idle = take_idle()) return run_on(std::move(idle), work);
  } catch (const Unavailable&) {
    // The server may only have restarted, which ended the other idle connections too.
    const std::lock_guard lock{mutex_};
    idle_.clear();
  }
  try {
    run_on(std::make_unique<Connection>(url_), work);
  } catch (const Unavailable& cause) {
    const std::lock_guard lock{mutex_};
    outage_ = cause.what();
    throw Unavailable("the database is unavailable: " + *outage_);
  }
}

void Database::run_on(std::unique_ptr<Connection> connection, const Work& work) {
  try {
    work(*connection);
    connection->commit();
  } catch (const Unavailable&) {
    throw;
  } catch (...) {
    connection->roll_back();
    give_back(std::move(connection));
    throw;
  }
  give_back(std::move(connection));
}

std::unique_ptr<Connection> Database::take_idle() {
  const std::lock_guard lock{mutex_};
  if (idle_.empty()) return nullptr;
  auto connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

void Database::give_back(std::unique_ptr<Connection> connection) {
  const std::lock_guard lock{mutex_};
  idle_.push_back(std::move(connection));
  outage_.reset();
}

std::optional<std::string> Database::outage() const {
  const std::lock_guard lock{mutex_};
  return outage_;
}

}  // namespace weft::storage
