#include "analysis/gpu/picture.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/gpu/expansion.h"
#include "analysis/gpu/warnings.h"
#include "model/naming.h"

namespace weft::gpu {
namespace {

End end_of(const std::string& host, Memory memory) {
  if (memory < 0) return {host};
  return {host, End::Kind::kGpu, static_cast<std::uint32_t>(memory)};
}

template <typename Row>
void sort_by_bytes(std::vector<Row>& rows) {
  std::ranges::stable_sort(rows, std::greater{}, [](const Row& row) { return row.tally.bytes; });
}

/// Calls `visit(key, row)` for each row of transfers that no better source repeats.
void for_each_transfer(std::span<const HostActivity> activities, const auto& visit) {
  for (const HostActivity& source : activities) {
    if (source.activity.transfers.empty()) continue;
    const bool is_repeat = is_covered(source, Source::kCupti, activities);
    const Basis basis = is_imported(source.activity.source) ? Basis::kImported : Basis::kMeasured;
    for (const Transfers& row : source.activity.transfers) {
      if (is_repeat && row.key.mechanism != Mechanism::kRemoteAccess) continue;
      visit(Edge::Key{end_of(source.host, row.key.from), end_of(source.host, row.key.to),
                      row.key.mechanism, basis},
            row);
    }
  }
}

Basis basis_of(Knowledge knowledge, bool live) {
  if (knowledge == Knowledge::kRankOrder) return Basis::kModelled;
  return knowledge == Knowledge::kStated && live ? Basis::kMeasured : Basis::kImported;
}

void for_each_nccl_edge(const Communicator& communicator, const auto& visit) {
  for (const auto& [key, sent] : communicator.network) {
    visit({communicator.end_of(key.seat.rank), communicator.end_of(key.peer), Mechanism::kNetwork,
           Basis::kMeasured},
          sent);
  }
  for (const Calls& calls : communicator.calls) {
    const End from = communicator.end_of(calls.key.seat.rank);
    expand(communicator, calls, [&](Rank peer, Tally sent, Knowledge knowledge) {
      const End to = communicator.end_of(peer);
      // What crossed the network was measured there, and would otherwise count twice.
      if (!communicator.network.empty() && to.host != from.host) return;
      visit({from, to, Mechanism::kNccl, basis_of(knowledge, communicator.live)}, sent);
    });
  }
}

void add_edges(Picture& picture, std::span<const HostActivity> activities,
               const Communicators& communicators, const Selection& selection) {
  std::map<Edge::Key, Tally> sums;
  const auto add = [&](Edge::Key key, Tally tally) {
    if (selection.mechanism && key.mechanism != *selection.mechanism) return;
    const std::string& host = selection.host;
    if (!host.empty() && key.from.host != host && key.to.host != host) return;
    for (End* end : {&key.from, &key.to}) {
      if (selection.by_host && !end->host.empty()) *end = {end->host};
    }
    // Bounds the memory that an all-to-all among thousands of ranks can take.
    constexpr std::size_t kMostSums = 1 << 20;
    if (sums.size() < kMostSums || sums.contains(key)) {
      sums[key] += tally;
    } else {
      picture.incomplete = true;
    }
  };
  for (const auto& [id, communicator] : communicators) for_each_nccl_edge(communicator, add);
  if (!selection.communicator) {
    for_each_transfer(activities,
                      [&](const Edge::Key& key, const Transfers& row) { add(key, row.tally); });
  }
  for (const auto& [key, tally] : sums) picture.edges.push_back({key, tally});
  sort_by_bytes(picture.edges);
  if (picture.edges.size() > selection.most_edges) {
    picture.edges_left_out = picture.edges.size() - selection.most_edges;
    picture.edges.resize(selection.most_edges);
  }
}

std::vector<CollectiveRow> collectives_of(const Communicators& communicators) {
  struct Sum {
    Tally tally;
    std::uint64_t calls = 0;
    double timings = 0;
    double nanoseconds = 0;
  };
  std::map<CollectiveRow::Key, Sum> sums;
  for (const auto& [id, communicator] : communicators) {
    std::map<CollectiveRow::Key, std::map<Rank, std::uint64_t>> counts;
    for (const auto& [key, tally, timings, nanoseconds] : communicator.calls) {
      const CollectiveRow::Key kind{key.operation,      key.sizes,     communicator.size,
                                    communicator.hosts, key.algorithm, key.protocol};
      Sum& sum = sums[kind];
      sum.tally += tally;
      sum.timings += static_cast<double>(timings);
      sum.nanoseconds += static_cast<double>(nanoseconds);
      const bool is_joint = key.operation != "Send" && key.operation != "Recv";
      counts[kind][is_joint ? key.seat.rank : 0] += tally.count;
    }
    for (const auto& [kind, by_rank] : counts) {
      sums[kind].calls += std::ranges::max(by_rank | std::views::values);
    }
  }
  std::vector<CollectiveRow> rows;
  for (const auto& [key, sum] : sums) {
    CollectiveRow& row = rows.emplace_back(CollectiveRow{key, sum.tally, sum.calls});
    if (sum.timings > 0) row.seconds = sum.nanoseconds / sum.timings / 1e9;
  }
  return rows;
}

void add_communicators(Picture& picture, const Communicators& communicators) {
  std::map<std::string, std::uint64_t> transports;
  for (const auto& [id, its] : communicators) {
    CommunicatorRow row{id,        its.name,
                        its.size,  static_cast<std::uint32_t>(its.places.size()),
                        its.hosts, channel_count(its)};
    for (const Calls& calls : its.calls) row.tally += calls.tally;
    picture.communicators.push_back(std::move(row));
    for (const auto& [key, channels] : its.connections) {
      if (channels > 0) transports[key.transport] += channels;
    }
  }
  sort_by_bytes(picture.communicators);
  for (const auto& [transport, count] : transports)
    picture.transports.push_back({transport, count});
}

/// Devices and links that several sources know are taken from the most direct.
void add_hardware(Picture& picture, std::span<const HostActivity> activities,
                  const std::string& only_host) {
  std::map<std::pair<std::string, Memory>, const Device*> devices;
  std::map<std::pair<std::string, Link::Key>, const Link*> links;
  for (const HostActivity& source : activities) {
    if (!only_host.empty() && !source.host.empty() && source.host != only_host) continue;
    for (const Device& device : source.activity.devices) {
      const Device*& kept = devices[{source.host, device.key}];
      if (kept == nullptr || source.activity.source == Source::kNvml) kept = &device;
    }
    for (const Link& link : source.activity.links)
      links.try_emplace({source.host, link.key}, &link);
  }
  for (const auto& [key, device] : devices) picture.devices.push_back({key.first, *device});
  for (const auto& [key, link] : links) picture.links.push_back({key.first, *link});
}

void add_sources(Picture& picture, std::span<const HostActivity> activities) {
  std::map<std::pair<Source, std::string>, SourceRow> sources;
  for (const auto& [host, simulated, activity] : activities) {
    SourceRow& row = sources[{activity.source, activity.digest}];
    row = {activity.source, activity.file, row.hosts + 1, row.simulated || simulated};
    picture.incomplete |= activity.dropped > 0;
    picture.benchmarks.insert(picture.benchmarks.end(), activity.benchmarks.begin(),
                              activity.benchmarks.end());
  }
  for (const auto& [key, row] : sources) picture.sources.push_back(row);
}

bool is_named(const End& end, const std::string& name) {
  return name.empty() || name == to_string(end) || name == end.host;
}

}  // namespace

void settle_hosts(std::vector<HostActivity>& activities,
                  const std::vector<std::string>& job_hosts) {
  std::map<std::string, std::string> spellings;
  for (const std::string& host : job_hosts) spellings.emplace(host_key(host), host);
  for (HostActivity& source : activities) {
    if (source.host.empty()) continue;
    source.host = spellings.emplace(host_key(source.host), source.host).first->second;
  }
  for (HostActivity& source : activities) {
    if (!source.host.empty()) continue;
    source.host = spellings.size() == 1 ? spellings.begin()->second : source.activity.place;
  }
}

Picture picture_of(std::span<const HostActivity> activities, const Selection& selection) {
  Communicators communicators = gather_communicators(activities);
  Picture picture{.warnings = find_warnings(activities, communicators)};
  if (selection.communicator) {
    std::erase_if(communicators,
                  [&](const auto& entry) { return entry.first != *selection.communicator; });
  }
  add_sources(picture, activities);
  add_edges(picture, activities, communicators, selection);
  picture.collectives = collectives_of(communicators);
  add_communicators(picture, communicators);
  add_hardware(picture, activities, selection.host);
  return picture;
}

Origins origins_of(std::span<const HostActivity> activities, const Pair& pair) {
  const auto is_wanted = [&](const Edge::Key& key) {
    return is_named(key.from, pair.sender) && is_named(key.to, pair.receiver) &&
           key.mechanism == pair.mechanism.value_or(key.mechanism);
  };
  std::map<std::tuple<Site, Mechanism, Basis>, Tally> lines;
  std::map<std::pair<End, Object>, Origins::Touched> objects;
  for_each_transfer(activities, [&](const Edge::Key& key, const Transfers& row) {
    if (!is_wanted(key)) return;
    lines[{row.key.site, key.mechanism, key.basis}] += row.tally;
    const Object& object = row.key.object;
    if (object.size == 0) return;
    const End owner = end_of(key.from.host, object.memory);
    auto& touched =
        objects.try_emplace({owner, object}, Origins::Touched{owner, object}).first->second;
    touched.tally += row.tally;
    add_cells(touched.cells, row.cells);
  });
  for (const auto& entry : gather_communicators(activities)) {
    const Communicator& communicator = entry.second;
    for (const Calls& calls : communicator.sampled) {
      const End from = communicator.end_of(calls.key.seat.rank);
      expand(communicator, calls, [&](Rank peer, Tally sent, Knowledge) {
        const End to = communicator.end_of(peer);
        const bool crossed = !communicator.network.empty() && to.host != from.host;
        const Mechanism mechanism = crossed ? Mechanism::kNetwork : Mechanism::kNccl;
        if (is_wanted({from, to, mechanism})) {
          lines[{calls.key.site, mechanism, Basis::kEstimated}] += sent;
        }
      });
    }
  }

  Origins origins;
  for (const auto& [key, tally] : lines) {
    origins.lines.push_back({std::get<0>(key), std::get<1>(key), std::get<2>(key), tally});
  }
  for (auto& [key, touched] : objects) origins.objects.push_back(std::move(touched));
  sort_by_bytes(origins.lines);
  sort_by_bytes(origins.objects);
  return origins;
}

}  // namespace weft::gpu
