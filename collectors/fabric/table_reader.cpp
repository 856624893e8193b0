#include "collectors/fabric/table_reader.h"

#include <algorithm>
#include <memory>

#include "collectors/fabric/attributes.h"

namespace weft::fabric {
namespace {

constexpr std::size_t kLidsPerBlock = 64;

struct Reading {
  Engine& engine;
  DirectedRoute route;
  Effort effort;
  std::function<void(std::optional<ForwardingTable>)> done;
  ForwardingTable table;
  std::size_t next_lid = 0;
  unsigned outstanding = 0;
  bool failed = false;
};

void read_next_block(const std::shared_ptr<Reading>& reading) {
  const std::size_t first = reading->next_lid;
  if (reading->failed || first >= reading->table.ports.size()) return;
  reading->next_lid += kLidsPerBlock;
  ++reading->outstanding;
  const Request request = subnet_get(reading->route, SubnetAttribute::kLinearForwardingTable,
                                     static_cast<std::uint32_t>(first / kLidsPerBlock));
  const auto note_block = [reading, first](const Reply& reply) {
    if (reply) {
      const auto rest = std::span{reading->table.ports}.subspan(first);
      std::copy_n(reply.payload.begin(), std::min(kLidsPerBlock, rest.size()), rest.begin());
    } else {
      reading->failed = true;
    }
    read_next_block(reading);
    if (--reading->outstanding > 0) return;
    reading->done(reading->failed ? std::nullopt : std::optional{std::move(reading->table)});
  };
  reading->engine.submit(reading->table.switch_guid, request, note_block, reading->effort);
}

}  // namespace

void read_table(Engine& engine, Guid guid, const DirectedRoute& route, Effort effort,
                std::function<void(std::optional<ForwardingTable>)> done) {
  const auto reading =
      std::make_shared<Reading>(Reading{engine, route, effort, std::move(done), {guid}});
  const auto note_size = [reading](const Reply& reply) {
    if (!reply) return reading->done(std::nullopt);
    reading->table.ports.resize(read_top_lid(reply.payload) + 1U);
    for (unsigned i = 0; i < reading->engine.limits().per_device; ++i) read_next_block(reading);
  };
  engine.submit(guid, subnet_get(route, SubnetAttribute::kSwitchInfo), note_size, effort);
}

}  // namespace weft::fabric
