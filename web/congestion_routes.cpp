#include "web/congestion_routes.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "runtime/clock.h"
#include "web/json.h"
#include "web/sources.h"

namespace weft::web {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t kMostEpisodes = 1000;
constexpr std::int64_t kUsualSteps = 120;
constexpr std::int64_t kMostSteps = 2000;

struct Backing {
  FabricSource& fabrics;
  CongestionSource& congestion;
};

json::object culprit_json(const Culprit& culprit) {
  return extended(to_json(culprit.job),
                  {{"share", culprit.share},
                   {"basis", to_string(culprit.basis)},
                   {"indistinguishable", to_json(culprit.indistinguishable)}});
}

json::object tree_json(const CongestionTree& tree) {
  json::array culprits;
  for (const Culprit& culprit : tree.culprits) culprits.push_back(culprit_json(culprit));
  json::array victims;
  json::array victim_ids;
  for (const Victim& victim : tree.victims) {
    victims.push_back(extended(to_json(victim.job),
                               {{"loss", victim.loss}, {"crosses_root", victim.crosses_root}}));
    victim_ids.emplace_back(victim.job.id);
  }
  return {{"root", to_json(tree.root)},
          {"peer", to_json(tree.peer)},
          {"name", tree.name},
          {"peer_name", tree.peer_name},
          {"kind", to_string(tree.kind)},
          {"uneven", tree.uneven},
          {"utilization", tree.utilization},
          {"lost_bytes_per_second", std::round(tree.lost)},
          {"victim_ports", to_json(tree.victim_ports)},
          {"culprits", std::move(culprits)},
          {"victim_jobs", std::move(victim_ids)},
          {"victims", std::move(victims)}};
}

json::object episode_json(const Episode& episode) {
  json::array jobs;
  for (const EpisodeJob& part : episode.jobs) {
    const Seconds present = std::max(part.during.length(), 1ms);
    jobs.push_back(extended(to_json(part.job), {{"from", to_json(part.during.from)},
                                                {"to", to_json(part.during.to)},
                                                {"caused_seconds", part.caused.count()},
                                                {"suffered_seconds", part.suffered.count()},
                                                {"share", std::min(1.0, part.carried / present)},
                                                {"loss", std::min(1.0, part.lost / present)},
                                                {"basis", to_string(part.basis)}}));
  }
  return {{"fabric", episode.fabric},
          {"start", to_json(episode.during.from)},
          {"end", episode.open ? nullptr : to_json(episode.during.to)},
          {"last_seen", to_json(episode.during.to)},
          {"peak_at", to_json(episode.peak_at)},
          {"lost_bytes", std::round(episode.lost_bytes)},
          {"peak", tree_json(episode.peak)},
          {"jobs", std::move(jobs)}};
}

/// Throws HttpError 404 if there is no such fabric.
FabricView present_view(const Backing& sources, const Arguments& arguments) {
  return sources.fabrics.view(arguments.required("fabric"), std::nullopt, Detail::kCounters);
}

Response get_congestion(const Backing& sources, const Arguments& arguments) {
  constexpr std::array kRoutings{"off", "on", "suspected"};
  const Congestion congestion =
      sources.congestion.congestion(present_view(sources, arguments).name, arguments.time("at"));
  json::array trees;
  for (const StandingTree& standing : congestion.trees)
    trees.push_back(extended(tree_json(standing.tree), {{"since", to_json(standing.since)}}));
  const auto routing = congestion.adaptive_routing;
  return json_response(
      {{"at", to_json(congestion.at)},
       {"diagnosed", congestion.at.has_value()},
       {"adaptive_routing", routing ? json::value(kRoutings.at(std::size_t(*routing))) : nullptr},
       {"trees", std::move(trees)}});
}

std::optional<PortId> root_in(const Arguments& arguments) {
  const auto text = arguments.text("root");
  if (!text) return std::nullopt;
  const auto slash = text->find('/');
  const auto guid = parse_guid(text->substr(0, slash));
  const char* const end = text->data() + text->size();
  PortNumber number = 0;
  const auto parsed = std::from_chars(text->data() + slash + 1, end, number);
  if (slash == std::string::npos || !guid || parsed.ec != std::errc{} || parsed.ptr != end)
    arguments.reject("root", "a port such as 0x0002c90300a1b2c3/7");
  return PortId{*guid, number};
}

Response get_episodes(const Backing& sources, const Arguments& arguments) {
  const std::string order = arguments.text("order").value_or("latest");
  if (order != "latest" && order != "worst") arguments.reject("order", "latest or worst");
  EpisodeSearch search{
      .during = arguments.range(), .root = root_in(arguments), .worst_first = order == "worst"};
  search.limit = arguments.number("limit", 1, kMostEpisodes).value_or(search.limit);
  if (arguments.text("fabric")) search.fabric = present_view(sources, arguments).name;
  std::optional<JobSelector> job;
  if (const auto id = arguments.text("job")) {
    job = {*id, arguments.text("cluster").value_or(""),
           arguments.number("attempt", 0, std::numeric_limits<std::uint32_t>::max())};
  }
  const std::vector<Episode> found = sources.congestion.episodes(search, job);
  json::array episodes;
  for (const Episode& episode : found) {
    if (episodes.size() < search.limit) episodes.push_back(episode_json(episode));
  }
  return json_response({{"episodes", std::move(episodes)}, {"more", found.size() > search.limit}});
}

json::array rates_json(const JobSeries::Rates& rates) {
  json::array list;
  for (const auto& rate : rates) list.push_back(rate ? json::value(std::round(*rate)) : nullptr);
  return list;
}

Response get_jobs_on_port(const Backing& sources, const Arguments& arguments) {
  const FabricView view = present_view(sources, arguments);
  const PortId port{arguments.guid("guid"), *arguments.port_number("port")};
  const Time to = arguments.time("to").value_or(arguments.time("at").value_or(now()));
  const Time from = arguments.time("from").value_or(std::max<Time>(to - 15min, Time{}));
  if (from > to) arguments.reject("from", "no later than 'to'");
  const Milliseconds wanted = arguments.duration("step").value_or((to - from) / kUsualSteps);
  const Milliseconds step =
      kShareSlice * std::max<std::int64_t>(1, (wanted + kShareSlice - 1ms) / kShareSlice);
  if ((to - from) / step > kMostSteps)
    arguments.reject("step", fmt::format("long enough to give {} steps at most", kMostSteps));
  if (!view.topology().index_of(port) && !sources.fabrics.last_up(view.name, port, kLatestTime)) {
    throw HttpError(
        404, fmt::format("fabric '{}' has never had a link at {}", view.name, to_string(port)));
  }

  const JobSeries series = sources.congestion.jobs_on_port(view.name, port, {from, to}, step);
  json::array jobs;
  for (const JobSeries::Layer& layer : series.jobs) {
    jobs.push_back(
        extended(to_json(layer.job), {{"basis", to_string(layer.basis)},
                                      {"indistinguishable", to_json(layer.indistinguishable)},
                                      {"bytes_per_second", rates_json(layer.rates)}}));
  }
  return json_response({{"step", Seconds{series.step}.count()},
                        {"times", to_json(series.times)},
                        {"jobs", std::move(jobs)},
                        {"unexplained", rates_json(series.unexplained)}});
}

Response get_largest_jobs(const Backing& sources, const Arguments& arguments) {
  const auto at = arguments.time("at");
  const FabricView view = sources.fabrics.view(arguments.required("fabric"), at, Detail::kCounters);
  const Topology& topology = view.topology();
  const PortShares shares = sources.congestion.shares(view.name, at);
  std::vector<const PortShares::Entry*> largest(topology.port_count());
  std::vector<double> sent(shares.jobs.size());
  for (const PortShares::Entry& entry : shares.entries) {
    const auto port = topology.index_of(entry.port);
    if (!port || entry.job >= sent.size()) continue;
    if (topology.node_of(*port).kind != NodeKind::kSwitch) sent[entry.job] += entry.bytes;
    if (largest[*port] == nullptr || entry.bytes > largest[*port]->bytes) largest[*port] = &entry;
  }
  json::array jobs;
  for (std::size_t job = 0; job < sent.size(); ++job) {
    const double rate = sent[job] / Seconds{shares.during.length()}.count();
    jobs.push_back(
        extended(to_json(shares.jobs[job].key), {{"bytes_per_second", std::round(rate)}}));
  }
  json::array by_direction;
  for (const PortIndex end : view.layout->links) {
    for (const auto* entry : {largest[end], largest[topology.peer(end)]})
      by_direction.push_back(entry != nullptr ? json::value(entry->job) : nullptr);
  }
  return json_response({{"topology_version", view.layout->version},
                        {"jobs", std::move(jobs)},
                        {"largest", std::move(by_direction)}});
}

}  // namespace

RouteList congestion_routes(FabricSource& fabrics, CongestionSource& source) {
  const auto route = [sources = Backing{fabrics, source}](const char* path, auto answer) {
    return Route{"GET", kApiPrefix + path, Permission::kRead,
                 [sources, answer](const Request&, const Arguments& arguments) {
                   return answer(sources, arguments);
                 }};
  };
  return {route("/fabrics/{fabric}/congestion", get_congestion),
          route("/fabrics/{fabric}/jobs", get_largest_jobs),
          route("/fabrics/{fabric}/ports/{guid}/{port}/jobs", get_jobs_on_port),
          route("/episodes", get_episodes)};
}

}  // namespace weft::web
