#pragma once

#include "runtime/latest.h"
#include "storage/database.h"
#include "web/sources.h"
#include "web/storage_routes.h"

namespace weft::daemon {

class DiskQueries : public web::DiskSource {
 public:
  DiskQueries(web::FabricSource& fabrics, const Latest<Retention>& retention,
              storage::Database& database)
      : fabrics_(fabrics), retention_(retention), database_(database) {}

  web::DiskUse use(const web::Prospect& prospect) override;

 private:
  web::FabricSource& fabrics_;
  const Latest<Retention>& retention_;
  storage::Database& database_;
};

}  // namespace weft::daemon
