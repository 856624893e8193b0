#pragma once

#include <vector>

#include "web/routes.h"

namespace weft::gpu {
enum class Source : std::uint8_t;
struct Origins;
struct Pair;
struct Picture;
struct Selection;
}  // namespace weft::gpu

namespace weft::web {

/// Called as the sources in sources.h are.
class GpuSource {
 public:
  virtual ~GpuSource() = default;

  virtual gpu::Picture picture(const JobSelector& job, std::optional<gpu::Source> only,
                               const gpu::Selection& selection) = 0;
  virtual gpu::Origins origins(const JobSelector& job, std::optional<gpu::Source> only,
                               const gpu::Pair& pair) = 0;
};

RouteList gpu_routes(GpuSource& source);

}  // namespace weft::web
