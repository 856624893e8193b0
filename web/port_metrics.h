#pragma once

#include <span>
#include <string>

#include "model/fabric_view.h"

namespace weft::web {

/// The per-port series, in Prometheus's text format. They are written directly, because a million
/// of them take seconds and gigabytes in a prometheus-cpp Registry.
/// A port that was not read in the five minutes before `now` has no counters or rates here.
std::string port_metrics(std::span<const FabricView> views, Time now);

}  // namespace weft::web
