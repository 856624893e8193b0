#pragma once

#include <string_view>

#include "analysis/collective_algorithms.h"
#include "model/node_report.h"

// Which algorithm each MPI library chooses by default. It is close for large messages, where the
// bytes are; for small ones a typical choice stands for many.

namespace weft::analysis {

/// kMpich also stands for MVAPICH.
enum class MpiFamily : std::uint8_t { kOther, kOpenMpi4, kOpenMpi5, kMpich };

/// For NodeReport::library.
MpiFamily family_of(std::string_view library);

/// Whether, with `size` members, the operation runs between one member on each host.
bool goes_by_host(MpiFamily family, const CollectiveTraffic& traffic, std::uint32_t size);

/// For a team of `size`, which is of hosts if `by_host`. Null if nothing is sent.
algorithms::Algorithm choose_algorithm(MpiFamily family, const CollectiveTraffic& traffic,
                                       std::uint32_t size, bool by_host);

}  // namespace weft::analysis
