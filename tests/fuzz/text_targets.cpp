// The text of the fabric's tools, of schedulers, and of a site's own files.

#include "formats/broadcast_sweep.h"
#include "formats/error_thresholds.h"
#include "formats/format_error.h"
#include "formats/forwarding_tables.h"
#include "formats/ibnetdiscover.h"
#include "formats/jobs/listing.h"
#include "formats/node_name_map.h"
#include "model/hostlist.h"
#include "tests/fuzz/target.h"

namespace weft::fuzz {
namespace {

using namespace formats;

template <auto kRead>
bool text(std::string_view input) try {
  kRead(input);
  return true;
} catch (const FormatError&) {
  return false;
}

void topology(std::string_view input) {
  holds_topology(input);
  require_sendable({TopologyRecord{
      "lab", {}, std::make_shared<const Topology>(read_ibnetdiscover(input).topology)}});
}

void forwarding_tables(std::string_view input) {
  holds_forwarding_tables(input);
  RoutesRecord record{"lab"};
  for (const SavedTable& saved : read_forwarding_tables(input)) {
    record.tables.push_back(std::make_shared<const ForwardingTable>(saved.table));
  }
  require_sendable({record});
}

/// As `weft sync` reads the tables that it has asked for.
void delimited_jobs(std::string_view input) {
  if (!input.empty()) read_job_table(input, "|");
}

void jobs(std::string_view input) {
  text<delimited_jobs>(input);
  holds_jobs(input);
  for (const ListedJob& job : read_jobs(input).jobs) {
    require("a job has an id, and times that can be sent", [&] {
      const auto fits = [](Time time) { return time >= Time{} && time <= kLatestTime; };
      return !job.id.empty() && fits(job.start.value_or(Time{})) && fits(job.end.value_or(Time{}));
    });
  }
}

bool site_files(std::string_view input) {
  const bool is_map = text<read_node_name_map>(input);
  return text<read_error_thresholds>(input) || is_map;
}

bool hostlist(std::string_view input) try {
  const auto hosts = expand_hostlist(input);
  require("a list stays within its limit, and a host's name means that host", [&] {
    return hosts.size() <= kMostHostsInList &&
           (hosts.empty() || expand_hostlist(hosts.back()) == std::vector{hosts.back()});
  });
  return true;
} catch (const std::invalid_argument&) {
  return false;
}

}  // namespace

Targets text_targets() {
  return {
      {"topology", text<topology>,
       fixtures({"pair.topo", "mixed.topo", "oddities.topo", "imports/lab.ports"})},
      {"forwarding_tables", text<forwarding_tables>,
       fixtures({"imports/lab.routes", "imports/opensm-lfts.dump"})},
      {"jobs", text<jobs>,
       fixtures({"imports/sacct.txt", "imports/sacct.csv", "imports/sacct-aligned.txt",
                 "imports/squeue.txt", "imports/scontrol.txt", "imports/sacct.json",
                 "imports/qstat.json"})},
      {"broadcast_sweep", text<read_broadcast_sweep>, fixtures({"imports/sweep.txt"})},
      {"site_files", site_files, fixtures({"imports/node-name-map", "imports/error_thresholds"})},
      {"hostlist", hostlist, [] { return Seeds{"login,rack[1-2]n[08-10,15]-ib", "a b"}; }}};
}

}  // namespace weft::fuzz
