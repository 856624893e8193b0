#include "daemon/past_structures.h"

#include <algorithm>

#include "storage/fabric_store.h"

namespace weft::daemon {

using storage::Connection;

std::shared_ptr<const FabricLayout> PastStructures::layout_at(
    Connection& sql, const std::string& fabric, Time at,
    const std::shared_ptr<const Naming>& naming) {
  constexpr std::size_t kMostLayouts = 4;
  const std::string stamp = storage::topology_stamp(sql, fabric, at);
  const std::lock_guard lock{mutex_};
  const auto kept = std::ranges::find_if(layouts_, [&](const KeptLayout& one) {
    return one.fabric == fabric && one.stamp == stamp && one.naming == naming;
  });
  if (kept != layouts_.end()) {
    std::rotate(layouts_.begin(), kept, kept + 1);
    return layouts_.front().layout;
  }
  const auto discovery = storage::topology_at(sql, fabric, at);
  if (!discovery) return nullptr;
  if (layouts_.size() == kMostLayouts) layouts_.pop_back();
  layouts_.push_front(
      {fabric, stamp, naming, std::make_shared<const FabricLayout>(discovery->topology, *naming)});
  return layouts_.front().layout;
}

void PastStructures::add_routes(Connection& sql, FabricView& view, Time at) {
  auto read = std::make_shared<ReadTimes>();
  std::vector<std::pair<Guid, Time>> versions;
  for (const storage::TableVersion& table : storage::table_versions_at(sql, view.name, at)) {
    versions.emplace_back(table.switch_guid, table.since);
    (*read)[table.switch_guid] = table.last_read;
  }
  view.tables_read = read;

  const std::lock_guard lock{mutex_};
  KeptRoutes& kept = routes_[view.name];
  if (!kept.routes || kept.versions != versions) {
    auto routes = std::make_shared<Routes>();
    for (const RoutesRecord& record : storage::routes_at(sql, view.name, at)) {
      const SharedTable& table = record.tables[0];
      // One may have been stored since the versions were read.
      if (read->contains(table->switch_guid)) (*routes)[table->switch_guid] = table;
    }
    kept = {std::move(versions), std::move(routes)};
  }
  view.routes = kept.routes;
}

std::optional<FabricView> PastStructures::view_at(Connection& sql, const std::string& fabric,
                                                  Time at,
                                                  const std::shared_ptr<const Naming>& naming) {
  const auto discovery = storage::discovery_at(sql, fabric, at);
  const auto layout = discovery ? layout_at(sql, fabric, at, naming) : nullptr;
  if (!layout) return std::nullopt;
  FabricView view{
      .name = fabric,
      .layout = layout,
      .discovered = discovery->at,
      .manager = discovery->manager,
      .imported = discovery->imported,
      .ports = std::make_shared<const std::vector<PortState>>(layout->topology->port_count())};
  add_routes(sql, view, at);
  return view;
}

}  // namespace weft::daemon
