#include <algorithm>
#include <array>

#include "model/node_search.h"
#include "web/json.h"
#include "web/routes.h"
#include "web/sources.h"

namespace weft::web {
namespace {

struct Result {
  const FabricView* view;
  NodeMatch match;

  const Node& node() const { return view->topology().nodes()[match.node]; }
  const std::string& name() const {
    return match.as_host ? view->layout->hosts.host_of(match.node)
                         : view->layout->names[match.node];
  }
  /// Shorter names come first, so that n2 is before n10.
  auto rank() const {
    return std::tuple{match.fit, match.by, name().size(), std::string_view{name()}, view};
  }
};

Response search(const Sources& sources, const Arguments& arguments) {
  constexpr std::array kMatched{"name", "guid", "lid"};
  const std::string text = arguments.line("q", 255).value_or("");
  const std::size_t limit = arguments.number("limit", 1, 1000).value_or(20);
  const std::vector<FabricView> views = sources.fabrics.live_views();
  std::vector<Result> results;
  for (const FabricView& view : views) {
    if (text.empty()) break;
    for (const NodeMatch& match : find_nodes(*view.layout, text)) results.push_back({&view, match});
  }
  std::ranges::sort(results, {}, &Result::rank);
  json::array best;
  for (const Result& result : std::span{results}.first(std::min(limit, results.size()))) {
    best.push_back(
        json::object{{"kind", result.match.as_host ? "host" : to_string(result.node().kind)},
                     {"fabric", result.view->name},
                     {"name", result.name()},
                     {"guid", to_string(result.node().guid)},
                     {"matched", kMatched.at(std::size_t(result.match.by))}});
  }
  return json_response({{"results", std::move(best)}});
}

}  // namespace

RouteList search_routes(const Sources& sources) { return {query("/search", sources, search)}; }

}  // namespace weft::web
