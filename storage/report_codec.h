#pragma once

#include <string>
#include <string_view>

#include "model/node_report.h"

// A NodeReport as it is stored: see docs/formats/stored-report.md.

namespace weft::storage {

std::string encode_report(const NodeReport& report);

/// Throws CorruptData.
NodeReport decode_report(std::string_view stored);

}  // namespace weft::storage
