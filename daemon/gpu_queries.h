#pragma once

#include "model/records.h"
#include "storage/database.h"
#include "web/gpu_routes.h"

namespace weft::daemon {

class GpuQueries : public web::GpuSource {
 public:
  explicit GpuQueries(storage::Database& database) : database_(database) {}

  gpu::Picture picture(const JobSelector& job, std::optional<gpu::Source> only,
                       const gpu::Selection& selection) override;
  gpu::Origins origins(const JobSelector& job, std::optional<gpu::Source> only,
                       const gpu::Pair& pair) override;

 private:
  storage::Database& database_;
};

/// Adds network_report() of each GPU report, which is how attribution comes to know of NCCL.
Batch with_network_reports(Batch batch);

}  // namespace weft::daemon
