#pragma once

#include <string>
#include <vector>

#include "daemon/setting_group.h"
#include "model/alert.h"
#include "wire/endpoint.h"

namespace weft::daemon {

struct Receiver {
  enum class Kind : std::uint8_t { kAlertmanager, kWebhook };

  Kind kind = Kind::kWebhook;
  std::string name;     ///< Like `webhook1`.
  std::string address;  ///< The part of its URL that is safe to show.
  std::string key;      ///< Stays the same across restarts, and when its password changes.
  wire::Endpoint endpoint;
};

inline std::string to_string(Receiver::Kind kind) {
  return kind == Receiver::Kind::kWebhook ? "webhook" : "alertmanager";
}

SettingGroup alert_settings();

// These throw Failure.

/// With the one for incidents, unless that is turned off.
std::vector<AlertRule> alert_rules_from(const Settings& settings);
std::vector<Receiver> receivers_from(const Settings& settings);

}  // namespace weft::daemon
