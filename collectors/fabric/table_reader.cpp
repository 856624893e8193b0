#include "collectors/fabric/table_reader.h"

#include <algorithm>

#include "runtime/log.h"

namespace weft::fabric {
namespace {

constexpr std::size_t kLidsPerBlock = 64;

}  // namespace

TableReader::TableReader(Engine& engine, std::vector<SwitchRoute> switches, const Routes& known)
    : engine_(engine), switches_(std::move(switches)), known_(known) {
  for (unsigned i = 0; i < engine.limits().smps; ++i) start_next_switch();
}

void TableReader::start_next_switch() {
  if (started_ == switches_.size()) return;
  const auto& [guid, route] = switches_[started_++];
  const auto reading = std::make_shared<Reading>(Reading{.route = route, .table = {guid}});
  engine_.submit(guid, subnet_get(route, SubnetAttribute::kSwitchInfo),
                 [this, reading](const Reply& reply) {
                   reading->failed = !reply;
                   if (!reply) return finish(*reading);
                   reading->table.ports.resize(read_top_lid(reply.payload) + 1U);
                   for (unsigned i = 0; i < engine_.limits().per_device; ++i)
                     read_next_block(reading);
                 });
}

void TableReader::read_next_block(const std::shared_ptr<Reading>& reading) {
  const std::size_t first = reading->next_lid;
  if (reading->failed || first >= reading->table.ports.size()) return;
  reading->next_lid += kLidsPerBlock;
  ++reading->outstanding;
  const Request request = subnet_get(reading->route, SubnetAttribute::kLinearForwardingTable,
                                     static_cast<std::uint32_t>(first / kLidsPerBlock));
  engine_.submit(reading->table.switch_guid, request, [this, reading, first](const Reply& reply) {
    if (reply) {
      const auto rest = std::span{reading->table.ports}.subspan(first);
      std::copy_n(reply.payload.begin(), std::min(kLidsPerBlock, rest.size()), rest.begin());
    } else {
      reading->failed = true;
    }
    read_next_block(reading);
    if (--reading->outstanding == 0) finish(*reading);
  });
}

void TableReader::finish(Reading& reading) {
  const auto known = known_.find(reading.table.switch_guid);
  if (reading.failed) {
    log::debug("no forwarding table from {}", to_string(reading.table.switch_guid));
    ++failed_;
  } else if (known == known_.end() || *known->second != reading.table) {
    changed_.push_back(std::make_shared<ForwardingTable>(std::move(reading.table)));
  }
  ++finished_;
  start_next_switch();
}

}  // namespace weft::fabric
