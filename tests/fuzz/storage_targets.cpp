// The packed columns of the database. Inputs lack the version and the compression.

#include "storage/counter_block.h"
#include "storage/report_codec.h"
#include "storage/rollup_block.h"
#include "storage/share_store.h"
#include "tests/fuzz/target.h"

namespace weft::fuzz {
namespace {

using namespace storage;

constexpr char kVersion = 1;

std::string stored(std::string_view input) { return kVersion + compress(input); }

std::function<Seeds()> golden(const std::string& name) {
  return [name] { return Seeds{unpack(kVersion, fixture("golden/" + name))}; };
}

std::vector<PortSample> samples_in(const PortBlock::Entry& entry, SampleDecoder decoder) {
  decoder.add(entry);
  const auto samples = decoder.samples();
  return {samples.begin(), samples.end()};
}

void check_port(const PortBlock::Entry& entry) {
  const auto samples = samples_in(entry, SampleDecoder{});
  require("samples survive being written again", [&] {
    CounterBlockWriter writer{entry.start};
    writer.add(samples);
    return samples_in(PortBlock{writer.finish()}.entries()[0], SampleDecoder{}) == samples;
  });
  // A narrow read takes short cuts of its own.
  const TimeRange part{samples[samples.size() / 3].at, samples[samples.size() / 2].at};
  samples_in(entry, SampleDecoder{part, mask_of(Counter::kUnicastRcvPackets)});
}

bool counter_block(std::string_view input) try {
  const PortBlock block{stored(input)};
  std::ranges::for_each(block.entries(), check_port);
  return true;
} catch (const CorruptData&) {
  return false;
}

Seeds counter_seeds() {
  Seeds seeds = golden("counter-block-1.bin")();
  // Short ones, in which a change more often leaves the rest readable.
  const PortBlock block{stored(seeds[0])};
  const auto samples = samples_in(block.entries()[0], SampleDecoder{});
  for (const std::size_t count : {1, 3, 20}) {
    CounterBlockWriter writer{samples[0].at};
    writer.add(std::span{samples}.first(std::min(count, samples.size())));
    seeds.push_back(unpack(kVersion, writer.finish()));
  }
  return seeds;
}

bool rollup_block(std::string_view input) try {
  const PortBlock block{stored(input)};
  for (const PortBlock::Entry& entry : block.entries()) {
    Rollup whole;
    decode_rollup(entry, kAllCounters, whole);
    require("one counter reads as it does among all", [&] {
      Rollup part;
      decode_rollup(entry, mask_of(Counter::kXmitWait), part);
      return part[Counter::kXmitWait] == whole[Counter::kXmitWait];
    });
  }
  return true;
} catch (const CorruptData&) {
  return false;
}

bool stored_report(std::string_view input) try {
  const NodeReport report = decode_report(stored(input));
  require("a report survives being written again", [&] {
    // As bytes, since a variable that is not a number differs from itself.
    const std::string again = encode_report(report);
    return encode_report(decode_report(again)) == again;
  });
  return true;
} catch (const CorruptData&) {
  return false;
}

bool port_shares(std::string_view input) try {
  const PortShares shares = decode_shares(stored(input));
  require("shares survive being written again", [&] {
    return decode_shares(encode_shares(shares)).entries.size() == shares.entries.size();
  });
  return true;
} catch (const CorruptData&) {
  return false;
}

}  // namespace

Targets storage_targets() {
  return {{"counter_block", counter_block, counter_seeds},
          {"rollup_block", rollup_block, golden("rollup-block-1.bin")},
          {"stored_report", stored_report, golden("report-1.bin")},
          {"port_shares", port_shares, golden("port-shares-1.bin")}};
}

}  // namespace weft::fuzz
