#pragma once

#include "storage/change_store.h"
#include "storage/database.h"
#include "web/change_routes.h"

namespace weft::daemon {

inline web::ChangeLog change_log(storage::Database& database) {
  return [&database](const std::string& fabric, TimeRange during, std::size_t most) {
    return database.transact([&](storage::Connection& sql) {
      return storage::topology_changes(sql, fabric, during, most);
    });
  };
}

}  // namespace weft::daemon
