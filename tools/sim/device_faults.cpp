#include <fmt/core.h>

#include <fstream>

#include "runtime/failure.h"
#include "tools/sim/effect.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

Effect silent(FaultKeys& keys) {
  return on_devices(keys.nodes(), [classes = keys.classes()](DeviceConditions& device) {
    device.silent.smp |= classes.smp;
    device.silent.performance |= classes.performance;
  });
}

Effect slow(FaultKeys& keys) {
  const Elapsed delay = keys.duration("delay");
  if (delay > 1min) keys.unfit("delay", "at most a minute");
  return on_devices(keys.nodes(), [delay, classes = keys.classes()](DeviceConditions& device) {
    if (classes.smp) device.smp_slowness += delay;
    if (classes.performance) device.performance_slowness += delay;
  });
}

Effect spoil_replies(FaultKeys& keys, Mishap mishap) {
  const bool is_delayed = mishap == Mishap::kLate || mishap == Mishap::kDuplicate;
  const auto fault = std::make_shared<ReplyFault>();
  fault->mishap = mishap;
  fault->rate = keys.number("rate", 1);
  if (is_delayed) fault->delay = keys.duration("delay", mishap == Mishap::kLate ? 10ms : 0ms);
  fault->classes = keys.classes();
  fault->devices.resize(keys.fabric().topology().nodes().size());
  for (const NodeIndex node : keys.nodes_or_all()) fault->devices[node] = true;
  // Each kind has a sequence of its own, so that two with one seed strike different replies.
  fault->random.seed(keys.whole("seed", 0, UINT64_MAX, 1) * 8 + static_cast<unsigned>(mishap));
  return {.hold = [=](Conditions& now, Elapsed) { now.replies.push_back(fault); }};
}

Effect redirect(FaultKeys& keys) {
  const auto nodes = keys.nodes();
  std::optional<NodeIndex> via;
  if (keys.has("via")) via = keys.fabric().topology().owner(keys.address("via", "via_port"));
  const auto first = static_cast<std::uint32_t>(keys.whole("qp", 2, 0xf0'0000, 0x48));
  const auto key = static_cast<std::uint32_t>(keys.whole("qkey", 1, UINT32_MAX, 0x1234'5678));
  return {.hold = [=](Conditions& now, Elapsed) {
    for (const NodeIndex node : nodes) {
      Redirect to{.via = via.value_or(node), .queue_pair = first, .queue_key = key};
      while (!now.redirected.try_emplace({to.via, to.queue_pair}, node).second) ++to.queue_pair;
      now.devices[node].redirect = to;
    }
  }};
}

/// In the form of OpenSM's guid2mkey.
void write_keys(const std::string& path, const Fabric& fabric, const std::vector<NodeIndex>& nodes,
                const ManagementKey& key) {
  std::set<Guid> guids;
  for (const NodeIndex node : nodes) {
    for (const Port& port : fabric.node(node).ports) guids.insert(port.guid);
  }
  std::ofstream file{path};
  for (const Guid guid : guids) {
    file << fmt::format("{:#018x} {:#018x}\n\n", guid.value, key.of(guid));
  }
  if (!file.flush()) {
    throw Failure("cannot write " + path + ": " + describe_errno(errno), "check 'guid2mkey'");
  }
}

Effect management_key(FaultKeys& keys) {
  const auto nodes = keys.nodes_or_all();
  const ManagementKey key{
      .value = keys.whole("key", 1, UINT64_MAX),
      .per_guid = keys.has("guid2mkey"),
      .protection = static_cast<std::uint8_t>(keys.whole("protection", 0, 3, 2))};
  Effect effect = on_devices(nodes, [=](DeviceConditions& device) { device.key = key; });
  if (key.per_guid) {
    effect.begin = [=, path = keys.text("guid2mkey", "a path")](Fabric& fabric, CounterBank&) {
      write_keys(path, fabric, nodes, key);
    };
  }
  return effect;
}

Effect partition(FaultKeys& keys) {
  constexpr std::uint16_t kFullMember = 0x8000;
  const auto key = static_cast<std::uint16_t>(keys.whole("pkey", 1, 0xffff) | kFullMember);
  if (key == kFullMember) keys.unfit("pkey", "a partition other than 0");
  return {.hold = [=](Conditions& now, Elapsed) { now.partition = key; }};
}

Effect service_level(FaultKeys& keys) {
  const auto level = static_cast<std::uint8_t>(keys.whole("sl", 0, 15));
  return on_devices(keys.nodes_or_all(),
                    [=](DeviceConditions& device) { device.service_level = level; });
}

}  // namespace

FaultKinds device_faults() {
  FaultKinds kinds{{"silent", silent},       {"slow", slow},
                   {"redirect", redirect},   {"m-key", management_key},
                   {"partition", partition}, {"service-level", service_level}};
  for (std::size_t i = 0; i < kMishapNames.size(); ++i) {
    kinds[kMishapNames[i]] = [i](FaultKeys& keys) { return spoil_replies(keys, Mishap(i)); };
  }
  return kinds;
}

}  // namespace weft::sim
