#pragma once

#include "storage/database.h"
#include "storage/job_store.h"
#include "web/sources.h"

namespace weft::daemon {

/// Running and finished jobs alike are answered from the database.
class JobQueries : public web::JobSource {
 public:
  explicit JobQueries(storage::Database& database) : database_(database) {}

  Job job(const JobSelector& selector) override;

 private:
  storage::Database& database_;
};

/// Throws HttpError 404.
storage::StoredJob require_job(storage::Connection& sql, const JobSelector& selector);

}  // namespace weft::daemon
