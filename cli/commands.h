#pragma once

#include <string>
#include <vector>

#include "wire/http_client.h"

// The commands that talk to the API. Each prints its result, returns its exit status, and throws
// what it cannot get past. An empty string is an option that was not given.

namespace weft::cli {

inline constexpr int kFine = 0;
/// The host is unhealthy, the fabric differs, or a route is missing.
inline constexpr int kNotFine = 1;
/// For `check` and `diff`, whose 1 is an answer. Nagios has the same number for this.
inline constexpr int kCannotTell = 3;

struct Common {
  wire::ServerAddress server;
  std::string fabric;
  bool json = false;
};

/// Times are as parse_moment() reads them.
struct EventFilter {
  std::string since;  ///< By default, a day before `until`.
  std::string until;
  std::string kind;
  std::string host;
  int limit = 1000;
};

struct Label {
  std::string name;
  std::string host;
};

int run_import(const Common& common, const std::vector<std::string>& paths, bool dry_run);
int run_health(const Common& common, const std::string& since);
int run_events(const Common& common, const EventFilter& filter);
int run_cables(const Common& common, const std::string& since);
int run_check(const Common& common, const std::string& host);
int run_route(const Common& common, const std::string& from, const std::string& to);
int run_impact(const Common& common, const std::string& target);
int run_diff(const Common& common, const std::string& baseline);
int save_baseline(const Common& common, const std::string& path);
int run_export(const Common& common, const std::string& format);
int list_labels(const Common& common);
/// What `label` leaves empty stays as it was.
int set_label(const Common& common, const std::string& node, const Label& label);
int remove_label(const Common& common, const std::string& node);

}  // namespace weft::cli
