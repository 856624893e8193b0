#include "storage/counter_block.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "storage/varint.h"

namespace weft::storage {
namespace {

constexpr char kVersion = 1;
constexpr int kCompressionLevel = 3;

using Samples = std::span<const PortSample>;

/// Steady rates leave second differences near zero. The arithmetic wraps, so any values survive.
template <typename Get>
void write_column(VarintWriter& out, Samples samples, Get get) {
  std::uint64_t slope = 0;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const std::uint64_t step = get(samples[i]) - get(samples[i - 1]);
    out.signed_number(step - slope);
    slope = step;
  }
}

template <typename Set>
void read_column(VarintReader& in, std::span<PortSample> samples, std::uint64_t value, bool moves,
                 Set set) {
  std::uint64_t slope = 0;
  set(samples[0], value);
  for (PortSample& sample : samples.subspan(1)) {
    if (moves) slope += in.signed_number();
    value += slope;
    set(sample, value);
  }
}

std::uint64_t time_column(const PortSample& sample) { return unix_ms(sample.at); }

std::uint64_t mask_column(const PortSample& sample) {
  return std::uint64_t{sample.saturated} << 32 | sample.known;
}

void write_port(VarintWriter& out, Samples samples, std::uint64_t base_time) {
  const PortSample& first = samples[0];
  CounterMask nonzero = 0;
  CounterMask moving = 0;
  bool masks_move = false;
  for (const PortSample& sample : samples) {
    masks_move |= mask_column(sample) != mask_column(first);
    for (std::size_t c = 0; c < kCounterCount; ++c) {
      nonzero |= CounterMask{sample.values[c] != 0} << c;
      moving |= CounterMask{sample.values[c] != first.values[c]} << c;
    }
  }
  out.number(samples.size());
  out.signed_number(time_column(first) - base_time);
  write_column(out, samples, time_column);
  out.number(mask_column(first));
  out.number(masks_move ? 1 : 0);
  if (masks_move) write_column(out, samples, mask_column);
  out.number(nonzero);
  out.number(moving);
  for (std::size_t c = 0; c < kCounterCount; ++c) {
    if ((nonzero >> c & 1) != 0) out.number(first.values[c]);
    if ((moving >> c & 1) != 0) {
      write_column(out, samples, [c](const PortSample& sample) { return sample.values[c]; });
    }
  }
}

void read_port(VarintReader in, PortId port, std::uint64_t base_time,
               std::vector<PortSample>& samples) {
  samples.assign(in.count(), PortSample{.port = port});
  if (samples.empty()) throw CorruptData("a port has no samples");
  read_column(in, samples, base_time + in.signed_number(), true,
              [](PortSample& sample, std::uint64_t ms) {
                if (ms > std::uint64_t(unix_ms(kLatestTime))) throw CorruptData("a time is absurd");
                sample.at = from_unix_ms(static_cast<std::int64_t>(ms));
              });
  const std::uint64_t first_masks = in.number();
  read_column(in, samples, first_masks, in.number() != 0,
              [](PortSample& sample, std::uint64_t masks) {
                sample.known = static_cast<CounterMask>(masks);
                sample.saturated = static_cast<CounterMask>(masks >> 32);
              });
  const std::uint64_t nonzero = in.number();
  const std::uint64_t moving = in.number();
  for (std::size_t c = 0; c < kCounterCount; ++c) {
    if ((nonzero >> c & 1) == 0) continue;
    read_column(in, samples, in.number(), (moving >> c & 1) != 0,
                [c](PortSample& sample, std::uint64_t value) { sample.values[c] = value; });
  }
}

}  // namespace

std::vector<Samples> split_by_port(Samples samples) {
  std::vector<Samples> ports;
  for (Samples rest = samples; !rest.empty(); rest = rest.subspan(ports.back().size())) {
    const auto other = [&](const PortSample& sample) { return sample.port != rest[0].port; };
    ports.emplace_back(rest.begin(), std::ranges::find_if(rest, other));
  }
  return ports;
}

std::string encode_block(Samples samples) {
  const auto ports = split_by_port(samples);
  const std::uint64_t base_time = samples.empty() ? 0 : time_column(samples[0]);
  VarintWriter out;
  out.number(base_time);
  out.number(ports.size());
  VarintWriter body;
  std::uint64_t previous_guid = 0;
  for (const Samples series : ports) {
    const PortId port = series[0].port;
    out.number(port.guid.value - std::exchange(previous_guid, port.guid.value));
    out.number(port.port);
    body.clear();
    write_port(body, series, base_time);
    out.bytes(body.written());
  }
  return pack(kVersion, out, kCompressionLevel);
}

void decode_block(std::string_view block, std::optional<PortId> only, const SeriesVisitor& visit) {
  const std::string unpacked = unpack(kVersion, block);
  VarintReader in{unpacked};
  const std::uint64_t base_time = in.number();
  std::vector<PortSample> samples;
  PortId port;
  for (std::size_t left = in.count(); left > 0; --left) {
    port.guid.value += in.number();
    port.port = static_cast<PortNumber>(in.number());
    const std::string_view body = in.bytes();
    if (only && port != *only) continue;
    read_port(VarintReader{body}, port, base_time, samples);
    visit(samples);
  }
}

}  // namespace weft::storage
