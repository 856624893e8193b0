#include "daemon/scopes.h"

#include <fmt/format.h>

#include <algorithm>

#include "storage/fabric_store.h"
#include "storage/job_store.h"

namespace weft::daemon {
namespace {

using web::HttpError;

class Selector {
 public:
  Selector(storage::Connection& sql, Layouts& layouts) : sql_(sql), layouts_(layouts) {}

  Selection operator()(const web::WholeFabric&) {
    return {{}, layouts_.find([](const FabricLayout&) { return true; })->topology->port_count()};
  }

  Selection operator()(const std::vector<PortId>& ports) {
    const FabricView& present = layouts_.present();
    const auto has_been_up = [&](PortId port) {
      return present.topology().index_of(port) ||
             !storage::port_spells(sql_, present.name, port, {kLatestTime, kLatestTime}).empty();
    };
    if (std::ranges::none_of(ports, has_been_up)) {
      throw HttpError(404, fmt::format("fabric '{}' has never had a link at {}", present.name,
                                       ports.empty() ? "any of the ports" : to_string(ports[0])));
    }
    return {storage::PortFilter::only(ports), ports.size()};
  }

  Selection operator()(const web::SwitchScope& scope) {
    const auto guid = scope.name.starts_with("0x") ? parse_guid(scope.name) : std::nullopt;
    add_where([&](const FabricLayout& layout, NodeIndex index) {
      const Node& node = layout.topology->nodes()[index];
      return node.guid == guid ||
             (node.kind == NodeKind::kSwitch && layout.names[index] == scope.name);
    });
    if (nodes_.size() > 1) {
      throw HttpError(400, fmt::format("{} switches are called '{:.80}'; give a GUID",
                                       nodes_.size(), scope.name));
    }
    return found(fmt::format("switch '{:.80}'", scope.name));
  }

  Selection operator()(const web::ChassisScope& scope) {
    add_where([&](const FabricLayout& layout, NodeIndex index) {
      const auto chassis = std::ranges::find(layout.chassis, scope.guid, &Chassis::guid);
      return chassis != layout.chassis.end() && std::ranges::count(chassis->chips, index) > 0;
    });
    return found("chassis " + to_string(scope.guid));
  }

  Selection operator()(const web::TierScope& scope) {
    add_where([&](const FabricLayout& layout, NodeIndex index) {
      return scope.tier == 0 ? layout.topology->nodes()[index].kind == NodeKind::kAdapter
                             : layout.tiers[index] == scope.tier;
    });
    return found(fmt::format("tier {}", scope.tier));
  }

  Selection operator()(const web::HostsScope& scope) {
    for (const std::string& name : scope.names) {
      layouts_.find([&](const FabricLayout& layout) {
        const auto rails = layout.hosts.rails(name);
        for (const PortIndex rail : rails) add(layout.topology->node_of(rail));
        return !rails.empty();
      });
    }
    return found(scope.names.size() == 1 ? fmt::format("host '{:.80}'", scope.names[0])
                                         : "host among those");
  }

  Selection operator()(const JobSelector&) {
    throw std::logic_error("a job is not a set of ports");
  }

 private:
  void add(const Node& node) {
    if (nodes_.insert(node.guid).second) ports_ += node.ports.size();
  }

  /// From the first layout that has any.
  template <typename Fits>
  void add_where(Fits fits) {
    layouts_.find([&](const FabricLayout& layout) {
      for (NodeIndex index = 0; index < layout.names.size(); ++index) {
        if (fits(layout, index)) add(layout.topology->nodes()[index]);
      }
      return !nodes_.empty();
    });
  }

  Selection found(const std::string& what) {
    if (!nodes_.empty()) return {{.nodes = std::move(nodes_)}, ports_};
    throw HttpError(404, fmt::format("fabric '{}' has no {}", layouts_.present().name, what));
  }

  storage::Connection& sql_;
  Layouts& layouts_;
  std::set<Guid> nodes_;
  std::size_t ports_ = 0;
};

}  // namespace

Layouts::Layouts(storage::Connection& sql, PastStructures& past, FabricView present,
                 std::shared_ptr<const Naming> naming, TimeRange range)
    : sql_(sql),
      past_(past),
      present_(std::move(present)),
      naming_(std::move(naming)),
      moments_{{{range.to}, {range.from}, {kLatestTime}}} {}

const FabricLayout* Layouts::load(Moment& moment) {
  if (!moment.layout) {
    moment.layout = moment.at >= present_.discovered
                        ? present_.layout
                        : past_.layout_at(sql_, present_.name, moment.at, naming_);
  }
  return moment.layout->get();
}

Selection select(storage::Connection& sql, Layouts& layouts, const web::Scope& scope) {
  return std::visit(Selector{sql, layouts}, scope);
}

web::HistoryQuery without_job(storage::Connection& sql, web::HistoryQuery query) {
  const auto* selector = std::get_if<JobSelector>(&query.scope);
  if (selector == nullptr) return query;
  const auto found = storage::find_job(sql, *selector);
  if (!found) throw HttpError(404, fmt::format("there is no job '{:.80}'", selector->id));
  const Job& job = found->job;
  const Time from = std::max(query.range.from, job.start);
  query.range = {from, std::max(from, std::min(query.range.to, job.end.value_or(kLatestTime)))};
  query.scope = web::HostsScope{job.hosts};
  return query;
}

}  // namespace weft::daemon
