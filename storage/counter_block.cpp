#include "storage/counter_block.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "model/metric.h"
#include "storage/column.h"

namespace weft::storage {
namespace {

using Samples = std::span<const PortSample>;
using StepsByCounter = std::array<std::vector<std::uint64_t>, kCounterCount>;

/// The counter, earlier in the list, that this one tends to be a multiple of.
constexpr std::optional<Counter> guide_of(Counter counter) {
  switch (counter) {
    case Counter::kXmitPackets:
      return Counter::kXmitData;
    case Counter::kRcvPackets:
      return Counter::kRcvData;
    case Counter::kUnicastXmitPackets:
      return Counter::kXmitPackets;
    case Counter::kUnicastRcvPackets:
      return Counter::kRcvPackets;
    default:
      return std::nullopt;
  }
}

Steps guide_steps(int counter, CounterMask moving, const StepsByCounter& steps) {
  const auto guide = guide_of(static_cast<Counter>(counter));
  return guide && (moving & mask_of(*guide)) != 0 ? Steps{steps[std::size_t(*guide)]} : Steps{};
}

bool has(CounterMask mask, int counter) { return (mask >> counter & 1) != 0; }

std::uint64_t time_column(const PortSample& sample) { return unix_ms(sample.at); }

/// Small numbers for the usual case, in which all is known and nothing is saturated.
std::uint64_t mask_column(const PortSample& sample) {
  return std::uint64_t{sample.saturated} << 32 | (sample.known ^ kAllCounters);
}

void set_masks(PortSample& sample, std::uint64_t column, CounterMask wanted) {
  sample.known = ~static_cast<CounterMask>(column) & wanted;
  sample.saturated = static_cast<CounterMask>(column >> 32) & wanted;
}

Time checked_time(std::uint64_t column) {
  if (column > std::uint64_t(unix_ms(kLatestTime))) throw CorruptData("a time is absurd");
  return from_unix_ms(static_cast<std::int64_t>(column));
}

CounterMask read_mask(VarintReader& in) {
  const std::uint64_t mask = in.number();
  if (mask > kAllCounters) throw CorruptData("it has counters that do not exist");
  return static_cast<CounterMask>(mask);
}

template <typename Get>
Steps take_steps(Samples samples, std::vector<std::uint64_t>& steps, Get get) {
  steps.resize(samples.size() - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = get(samples[i + 1]) - get(samples[i]);
  return steps;
}

}  // namespace

void CounterBlockWriter::add(Samples samples) {
  const PortSample& first = samples[0];
  CounterMask nonzero = 0;
  for (std::size_t c = 0; c < kCounterCount; ++c) nonzero |= CounterMask{first.values[c] != 0} << c;
  body_.clear();
  body_.number(samples.size());
  body_.signed_number(time_column(first) - unix_ms(block_.start()));
  body_.number(mask_column(first));
  body_.number(nonzero);
  for (CounterMask rest = nonzero; rest != 0; rest &= rest - 1) {
    body_.number(first.values[std::countr_zero(rest)]);
  }
  if (samples.size() > 1) {
    write_column(body_, take_steps(samples, steps_[0], time_column), {});
    const Steps mask_steps = take_steps(samples, steps_[0], mask_column);
    const bool masks_move = std::ranges::any_of(mask_steps, std::identity{});
    body_.number(masks_move ? 1 : 0);
    if (masks_move) write_column(body_, mask_steps, {});
    const CounterMask moving = moving_counters(samples);
    body_.number(moving);
    for (CounterMask rest = moving; rest != 0; rest &= rest - 1) {
      const int c = std::countr_zero(rest);
      const auto value = [c](const PortSample& sample) { return sample.values[c]; };
      write_column(body_, take_steps(samples, steps_[c], value), guide_steps(c, moving, steps_));
    }
  }
  block_.add(first.port, body_.written());
}

SampleDecoder::SampleDecoder(TimeRange range, CounterMask wanted)
    : range_(range), wanted_(wanted), needed_(wanted) {
  for (int c = kCounterCount - 1; c >= 0; --c) {
    const auto guide = guide_of(static_cast<Counter>(c));
    if (guide && has(needed_, c)) needed_ |= mask_of(*guide);
  }
}

void SampleDecoder::add(const PortBlock::Entry& entry) {
  // A group of 16 takes at least a byte, which bounds what damage can make this allocate.
  constexpr std::size_t kMostPerByte = 16;
  const std::size_t before = samples_.size();
  try {
    VarintReader in{entry.body};
    const std::uint64_t count = in.number();
    if (count == 0 || count > entry.body.size() * kMostPerByte) {
      throw CorruptData("a port's number of samples is absurd");
    }
    count == 1 ? add_single(in, entry) : add_columns(in, entry, count);
  } catch (const CorruptData&) {
    samples_.resize(before);
    throw;
  }
}

void SampleDecoder::add_single(VarintReader& in, const PortBlock::Entry& entry) {
  const Time at = checked_time(unix_ms(entry.start) + in.signed_number());
  if (at < range_.from || at > range_.to) return;
  PortSample& sample = samples_.emplace_back();
  sample.port = entry.port;
  sample.at = at;
  set_masks(sample, in.number(), wanted_);
  for (CounterMask rest = read_mask(in); (rest & wanted_) != 0; rest &= rest - 1) {
    const int c = std::countr_zero(rest);
    const std::uint64_t value = in.number();
    if (has(wanted_, c)) sample.values[c] = value;
  }
}

void SampleDecoder::add_columns(VarintReader& in, const PortBlock::Entry& entry,
                                std::size_t count) {
  std::uint64_t time = unix_ms(entry.start) + in.signed_number();
  PortSample first{.port = entry.port};
  const std::uint64_t first_masks = in.number();
  set_masks(first, first_masks, wanted_);
  for (CounterMask rest = read_mask(in); rest != 0; rest &= rest - 1) {
    const int c = std::countr_zero(rest);
    const std::uint64_t value = in.number();
    if (has(wanted_, c)) first.values[c] = value;
  }

  other_steps_.resize(count - 1);
  read_column(in, count - 1, other_steps_, {});
  const std::size_t before = samples_.size();
  std::size_t skipped = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Time at = checked_time(i == 0 ? time : time += other_steps_[i - 1]);
    if (at > range_.to) break;
    if (at < range_.from) {
      ++skipped;
    } else {
      samples_.emplace_back(first).at = at;
    }
  }
  const std::span<PortSample> added = std::span{samples_}.subspan(before);
  if (added.empty()) return;

  const auto fill = [&](std::uint64_t value, Steps steps, auto set) {
    for (const std::uint64_t step : steps.first(skipped)) value += step;
    set(added[0], value);
    for (std::size_t i = 1; i < added.size(); ++i) set(added[i], value += steps[skipped + i - 1]);
  };
  if (in.number() != 0) {
    read_column(in, count - 1, other_steps_, {});
    fill(first_masks, other_steps_,
         [&](PortSample& sample, std::uint64_t masks) { set_masks(sample, masks, wanted_); });
  }
  const CounterMask moving = read_mask(in);
  for (CounterMask rest = moving; (rest & needed_) != 0; rest &= rest - 1) {
    const int c = std::countr_zero(rest);
    steps_[c].resize(has(needed_, c) ? skipped + added.size() - 1 : 0);
    read_column(in, count - 1, steps_[c], guide_steps(c, moving, steps_));
    if (!has(wanted_, c)) continue;
    fill(first.values[c], steps_[c],
         [c](PortSample& sample, std::uint64_t value) { sample.values[c] = value; });
  }
}

Samples SampleDecoder::samples() {
  if (std::ranges::adjacent_find(samples_, std::greater_equal{}, &PortSample::at) !=
      samples_.end()) {
    std::ranges::stable_sort(samples_, {}, &PortSample::at);
    samples_.erase(std::ranges::unique(samples_, {}, &PortSample::at).begin(), samples_.end());
  }
  return samples_;
}

}  // namespace weft::storage
