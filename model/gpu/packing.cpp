#include "model/gpu/packing.h"

#include <concepts>
#include <limits>
#include <type_traits>

#include "model/text.h"

namespace weft::gpu {
namespace {

template <typename Value, typename Type>
concept Is = std::same_as<std::remove_const_t<Value>, Type>;

// The layout, stated once for both directions.
void fields(Is<Tally> auto& v, auto& visit) { visit(v.count, v.bytes); }
void fields(Is<Seat> auto& v, auto& visit) { visit(v.communicator, v.rank); }
void fields(Is<RankRun> auto& v, auto& visit) { visit(v.first, v.count, v.stride); }
void fields(Is<Channel> auto& v, auto& visit) { visit(v.ring_next, v.tree, v.ring); }
void fields(Is<Site> auto& v, auto& visit) { visit(v.file, v.line, v.function, v.callers); }
void fields(Is<Object> auto& v, auto& visit) { visit(v.name, v.memory, v.size, v.site); }
void fields(Is<Link> auto& v, auto& visit) { visit(v.key.a, v.key.b, v.path); }
void fields(Is<NetworkBytes> auto& v, auto& visit) { visit(v.key.seat, v.key.peer, v.tally); }
void fields(Is<Member> auto& v, auto& visit) {
  visit(v.key, v.state, v.pid, v.gpu, v.name, v.size, v.hosts, v.world_ranks, v.channels,
        v.nvlink_bandwidth);
}
void fields(Is<Calls> auto& v, auto& visit) {
  visit(v.key.seat, v.key.operation, v.key.partner, v.key.sizes, v.key.stage, v.key.algorithm,
        v.key.protocol, v.key.channels, v.key.site, v.tally, v.timings, v.nanoseconds);
}
void fields(Is<Connection> auto& v, auto& visit) {
  visit(v.key.seat, v.key.peer, v.key.transport, v.channels);
}
void fields(Is<Transfers> auto& v, auto& visit) {
  visit(v.key.from, v.key.to, v.key.mechanism, v.key.site, v.key.object, v.tally, v.cells);
}
void fields(Is<Device> auto& v, auto& visit) {
  visit(v.key, v.uuid, v.model, v.nvlink_sent, v.nvlink_received, v.nvlink_errors, v.pcie_sent,
        v.pcie_received, v.pcie_errors, v.shared, v.pcie_estimated);
}
void fields(Is<Benchmark::Point> auto& v, auto& visit) {
  visit(v.size, v.nanoseconds, v.bus_bandwidth);
}
void fields(Is<Benchmark> auto& v, auto& visit) {
  visit(v.operation, v.ranks, v.mean_bus_bandwidth, v.points);
}
void fields(Is<Activity> auto& v, auto& visit) {
  visit(v.source, v.file, v.digest, v.place, v.dropped, v.members, v.calls, v.network,
        v.connections, v.transfers, v.devices, v.links, v.benchmarks);
}

constexpr Source last(Source /*any*/) { return Source::kTopologyMatrix; }
constexpr Mechanism last(Mechanism /*any*/) { return Mechanism::kRemoteAccess; }
constexpr Stage last(Stage /*any*/) { return Stage::kSampled; }
constexpr RankState last(RankState /*any*/) { return RankState::kLost; }

template <typename T>
concept Enumeration = std::is_enum_v<T>;

class Writer {
 public:
  void operator()(const auto&... values) { (write(values), ...); }
  std::string finish() { return std::move(out_); }

 private:
  void write(const std::unsigned_integral auto& value) {
    std::uint64_t rest = value;
    for (; rest >= 0x80; rest >>= 7) out_ += static_cast<char>(rest | 0x80);
    out_ += static_cast<char>(rest);
  }
  void write(const std::int32_t& value) { write(static_cast<std::uint32_t>(value)); }
  void write(const Enumeration auto& value) { write(static_cast<std::uint8_t>(value)); }
  void write(const std::string& value) {
    write(value.size());
    out_ += value;
  }
  template <typename T>
  void write(const std::optional<T>& value) {
    write(value.has_value());
    if (value) write(*value);
  }
  template <typename T>
  void write(const std::vector<T>& items) {
    write(items.size());
    for (const T& item : items) write(item);
  }
  void write(const auto& row) {
    Writer inner;
    fields(row, inner);
    write(inner.out_);
  }

  std::string out_;
};

class Reader {
 public:
  /// `room` is how many bytes the lists and texts may still take in memory.
  Reader(std::string_view in, std::size_t& room) : in_(in), room_(room) {}

  /// Fields that an earlier release did not write keep their defaults.
  void operator()(auto&... values) { ((in_.empty() ? void() : read(values)), ...); }

 private:
  std::uint64_t number(std::uint64_t most) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !in_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(in_.front());
      in_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte >= 0x80) continue;
      if (value > most) throw BadActivity("a number in a GPU report is too large");
      return value;
    }
    throw BadActivity("a GPU report is cut short");
  }

  void take_room(std::size_t bytes) {
    if (bytes > room_) throw BadActivity("a GPU report has too many rows");
    room_ -= bytes;
  }

  std::string_view sized() {
    const std::size_t size = number(in_.size());
    if (size > in_.size()) throw BadActivity("a GPU report is cut short");
    const std::string_view bytes = in_.substr(0, size);
    in_.remove_prefix(size);
    return bytes;
  }

  template <std::unsigned_integral T>
  void read(T& value) {
    value = static_cast<T>(number(std::numeric_limits<T>::max()));
  }
  void read(std::int32_t& value) { value = static_cast<std::int32_t>(number(UINT32_MAX)); }
  template <Enumeration T>
  void read(T& value) {
    value = static_cast<T>(number(UINT8_MAX));
    if (value > last(value)) throw NewerActivity("it uses an unknown enumeration value");
  }
  void read(std::string& value) {
    constexpr std::size_t kLongestText = 2048;
    value = valid_text(sized().substr(0, kLongestText));
    take_room(value.size());
  }
  template <typename T>
  void read(std::optional<T>& value) {
    if (number(1) == 1) read(value.emplace());
  }
  template <typename T>
  void read(std::vector<T>& items) {
    const std::size_t count = number(in_.size());
    take_room(count * sizeof(T));
    items.resize(count);
    for (T& item : items) read(item);
  }
  void read(auto& row) {
    Reader inner{sized(), room_};
    fields(row, inner);
  }

  std::string_view in_;
  std::size_t& room_;
};

void check(const Activity& activity) {
  for (const Member& member : activity.members) {
    if (member.size > kMostRanks) throw BadActivity("a communicator has too many ranks");
    if (member.key.communicator != kNoCommunicator && member.key.rank >= member.size) {
      throw BadActivity("a rank is not in its communicator");
    }
    if (!member.world_ranks.empty() && group_size(member.world_ranks) != member.size) {
      throw BadActivity("a communicator's ranks are not as many as its size");
    }
  }
  if (is_imported(activity.source) == activity.digest.empty()) {
    throw BadActivity("a GPU report must have a digest if it was imported, and none otherwise");
  }
}

}  // namespace

std::string pack(const Activity& activity) {
  Writer writer;
  writer(activity);
  return writer.finish();
}

Activity unpack(std::string_view bytes) {
  std::size_t room = std::size_t{512} << 20;
  return unpack(bytes, room);
}

Activity unpack(std::string_view bytes, std::size_t& room) {
  Activity activity;
  Reader{bytes, room}(activity);
  check(activity);
  return activity;
}

}  // namespace weft::gpu
