// Replies from the fabric's devices.

#include "collectors/fabric/attributes.h"
#include "collectors/fabric/counter_sets.h"
#include "collectors/fabric/once.h"
#include "tests/collectors/fabric/scripted_transport.h"
#include "tests/fuzz/target.h"

namespace weft::fuzz {
namespace {

using namespace fabric;

constexpr std::size_t kPayloadOffset = 64;
constexpr std::size_t kSmpPayload = 64;

void read_as_every_attribute(Payload payload) {
  if (const auto info = read_node_info(payload)) may_run_fdr10(info->node);
  read_node_description(payload);
  PortInfo port = read_port_info(payload, read_speed_fields(payload));
  add_fdr10(payload, port);
  best_shared_rate(port.offer, read_port_info(payload, {}).offer, port.rate);
  read_master(payload);
  read_top_lid(payload);
  read_tick(payload);
  const CounterSets sets = read_counter_sets(payload);
  PortSample sample;
  read_extended_counters(payload, sets.extended, sample);
  read_basic_counters(payload, sets.only_basic(), sample);
  require("only known counters are saturated",
          [&] { return (sample.saturated & ~sample.known) == 0; });
}

const std::array kRequests{subnet_get(DirectedRoute{}, SubnetAttribute::kPortInfo, 1),
                           subnet_get(1, Guid{1}, SubnetAttribute::kNodeInfo),
                           counter_get(1, CounterAttribute::kPortCountersExtended, 1)};

bool mad_reply(std::string_view input) {
  Arrival arrival{.length = std::min(input.size(), sizeof(Mad))};
  std::ranges::copy(input.substr(0, arrival.length), arrival.mad.begin());
  transaction_of(arrival);
  redirection_in(arrival.mad);
  read_as_every_attribute(payload_of(arrival.mad));
  return std::ranges::any_of(kRequests, [&](const Request& request) {
    return status_of(arrival, request) == ReplyStatus::kGood;
  });
}

Seeds mad_seeds() {
  Seeds seeds;
  for (const Request& request : kRequests) {
    const Mad mad = Sent{.mad = encode(request, 1)}.reply().mad;
    seeds.emplace_back(mad.begin(), mad.end());
  }
  return seeds;
}

/// Discovers a subnet, reads its tables and sweeps it twice.
bool measures(const std::function<std::optional<Arrival>(const Sent&)>& answer) try {
  ScriptedTransport transport;
  transport.on_send = [&](const Sent& sent) {
    if (const auto arrival = answer(sent)) transport.deliver(*arrival);
  };
  Engine engine{transport};
  require_sendable({TopologyRecord{"lab", {}, measure_once(engine, 2).survey.topology}});
  return true;
} catch (const Failure&) {
  return false;
}

/// The input answers one request after another, each with a byte of status and a payload.
bool subnet(std::string_view input) {
  return measures([&](const Sent& sent) -> std::optional<Arrival> {
    constexpr std::uint8_t kLost = 0xff;
    if (input.size() <= kSmpPayload) return std::nullopt;
    const auto status = static_cast<std::uint8_t>(input[0]);
    Arrival arrival = sent.reply(status);
    std::ranges::copy(input.substr(1, kSmpPayload), &arrival.mad[kPayloadOffset]);
    input.remove_prefix(1 + kSmpPayload);
    return status == kLost ? std::nullopt : std::optional{arrival};
  });
}

/// An adapter, a switch and another adapter in a row, with the LIDs 1 to 3.
Arrival answer_in_a_row(const Sent& sent) {
  const unsigned node = sent.mad[1] == 0x81 ? sent.mad[7] + 1 : sent.to.lid;
  const bool is_switch = node == 2;
  Arrival arrival = sent.reply();
  const auto payload = std::span{arrival.mad}.subspan(kPayloadOffset);
  const auto is = [&](SubnetAttribute one) {
    return sent.is_smp() && sent.attribute() == int(one);
  };
  if (is(SubnetAttribute::kNodeInfo)) {
    put(payload, 0, 4, is_switch ? 0x01010202 : 0x01010101);  // Versions, kind and ports.
    for (const std::size_t guid : {4, 12, 20}) put(payload, guid, 8, node);
    put(payload, 36, 4, 0x010002c9);  // The port of arrival, and the vendor.
  } else if (is(SubnetAttribute::kPortInfo)) {
    put(payload, 16, 2, node);
    put(payload, 28, 8, 0x01030302'74500047);  // Active, at 4x QDR.
  } else if (is(SubnetAttribute::kSwitchInfo)) {
    put(payload, 6, 2, 3);
  } else if (!sent.is_smp() && sent.attribute() == int(CounterAttribute::kClassPortInfo)) {
    put(payload, 2, 2, 0x1200);  // Extended counters, and PortXmitWait.
  }
  return arrival;
}

Seeds subnet_seeds() {
  std::string tape;
  measures([&](const Sent& sent) {
    const Arrival arrival = answer_in_a_row(sent);
    tape += '\0';
    tape.append(&arrival.mad[kPayloadOffset], &arrival.mad[kPayloadOffset + kSmpPayload]);
    return arrival;
  });
  return {tape};
}

}  // namespace

Targets fabric_targets() {
  return {{"mad_reply", mad_reply, mad_seeds}, {"subnet", subnet, subnet_seeds}};
}

}  // namespace weft::fuzz
