#include "storage/report_codec.h"

#include <bit>
#include <type_traits>

#include "storage/varint.h"

namespace weft::storage {
namespace {

constexpr char kVersion = 1;
constexpr int kCompressionLevel = 1;

/// The layout, stated once for both directions: each type's fields in their stored order.
template <typename Value, typename Visit>
void each_field(Value& v, Visit& visit) {
  using Type = std::remove_const_t<Value>;
  if constexpr (std::is_same_v<Type, NodeReport>) {
    visit(v.job.cluster, v.job.id, v.job.attempt, v.step, v.host, v.uid, v.user, v.program,
          v.library, v.world_size, v.period.from, v.period.to, v.simulated, v.ranks, v.controls,
          v.imported);
  } else if constexpr (std::is_same_v<Type, RankActivity>) {
    visit(v.rank, v.state, v.calls, v.peers, v.collectives, v.variables, v.elapsed, v.has_gaps);
  } else if constexpr (std::is_same_v<Type, CallTotals>) {
    visit(v.function, v.count, v.bytes, v.time, v.sizes);
  } else if constexpr (std::is_same_v<Type, SizeTotals>) {
    visit(v.range, v.count, v.bytes, v.time);
  } else if constexpr (std::is_same_v<Type, ControlVariable>) {
    visit(v.name, v.value, v.source);
  } else if constexpr (std::is_same_v<Type, PeerTraffic>) {
    visit(v.peer, v.kind, v.basis, v.bytes, v.messages, v.span, v.fetched);
  } else if constexpr (std::is_same_v<Type, CollectiveTraffic>) {
    visit(v.group, v.operation, v.root, v.calls, v.bytes, v.non_blocking);
  } else if constexpr (std::is_same_v<Type, RankRun>) {
    visit(v.first, v.count, v.stride);
  } else {
    static_assert(std::is_same_v<Type, PerformanceVariable>);
    visit(v.name, v.value, v.peak, v.cumulative);
  }
}

template <typename T>
concept Whole = std::is_integral_v<T> || std::is_enum_v<T>;

struct Writer {
  VarintWriter out;

  void operator()(const auto&... fields) { (write(fields), ...); }

  void write(const Whole auto& value) { out.number(static_cast<std::uint64_t>(value)); }
  void write(const std::int32_t& value) { out.signed_number(std::int64_t{value}); }
  void write(const double& value) { out.number(std::bit_cast<std::uint64_t>(value)); }
  void write(const std::string& value) { out.bytes(value); }
  void write(const Time& value) { write(unix_ms(value)); }
  void write(const std::chrono::nanoseconds& value) { write(value.count()); }
  void write(const std::optional<std::uint32_t>& value) { out.number(value ? *value + 1ULL : 0); }
  void write(const auto& record) { each_field(record, *this); }

  template <typename T>
  void write(const std::vector<T>& items) {
    out.number(items.size());
    for (const T& item : items) write(item);
  }
};

struct Reader {
  VarintReader in;

  void operator()(auto&... fields) { (read(fields), ...); }

  void read(Whole auto& value) { value = std::decay_t<decltype(value)>(in.number()); }
  void read(std::int32_t& value) { value = static_cast<std::int32_t>(in.signed_number()); }
  void read(double& value) { value = std::bit_cast<double>(in.number()); }
  void read(std::string& value) { value = in.bytes(); }
  void read(Time& value) { value = from_unix_ms(static_cast<std::int64_t>(in.number())); }
  void read(std::chrono::nanoseconds& value) { value = std::chrono::nanoseconds(in.number()); }
  void read(auto& record) { each_field(record, *this); }

  void read(std::optional<std::uint32_t>& value) {
    if (const std::uint64_t stored = in.number()) value = static_cast<std::uint32_t>(stored - 1);
  }

  template <typename T>
  void read(std::vector<T>& items) {
    items.resize(in.count());
    for (T& item : items) read(item);
  }
};

}  // namespace

std::string encode_report(const NodeReport& report) {
  Writer writer;
  writer(report);
  return pack(kVersion, writer.out, kCompressionLevel);
}

NodeReport decode_report(std::string_view stored) {
  const std::string unpacked = unpack(kVersion, stored);
  Reader reader{VarintReader{unpacked}};
  NodeReport report;
  reader(report);
  return report;
}

}  // namespace weft::storage
