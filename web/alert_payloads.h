#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "model/alert.h"

// What receivers are sent.

namespace weft::web {

/// Those that Weft gives an alert for Alertmanager, which a rule's own may not replace.
inline constexpr std::array<std::string_view, 10> kOwnAlertLabels{
    "alertname", "severity", "fabric", "guid",    "port",
    "node",      "cluster",  "job_id", "attempt", "user"};

/// For POST /api/v2/alerts. Alertmanager holds those that still fire until `valid_until`.
std::string alertmanager_payload(std::span<const Alert> alerts, Time valid_until);

/// Of its firing or, with `of_ending`, of that.
std::string webhook_payload(Alert alert, bool of_ending);

}  // namespace weft::web
