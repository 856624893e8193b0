#pragma once

#include "cli/command.h"
#include "wire/spool.h"

namespace weft::cli {

/// Where `weft hook` and `weft sync` keep what weftd has not taken yet. Throws Failure.
wire::Spool hook_spool(const Common& common);

}  // namespace weft::cli
