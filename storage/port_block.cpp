#include "storage/port_block.h"

#include <optional>
#include <utility>

namespace weft::storage {
namespace {

constexpr char kVersion = 1;

}  // namespace

PortBlockWriter::PortBlockWriter(Time start) : start_(start) { out_.number(unix_ms(start)); }

void PortBlockWriter::add(PortId port, std::string_view body) {
  out_.number(port.guid.value - std::exchange(last_guid_, port.guid).value);
  out_.number(port.port);
  out_.bytes(body);
  empty_ = false;
}

std::string PortBlockWriter::finish(int compression_level) const {
  return pack(kVersion, out_, compression_level);
}

PortBlock::PortBlock(std::string_view stored, Guid first, Guid last)
    : bytes_(std::make_unique<const std::string>(unpack(kVersion, stored))) {
  constexpr std::size_t kUsualPorts = 256;
  if (first != last) entries_.reserve(kUsualPorts);
  VarintReader in{*bytes_};
  const std::uint64_t start = in.number();
  if (start > std::uint64_t(unix_ms(kLatestTime))) throw CorruptData("its time is absurd");
  PortId port;
  while (in.bytes_left() > 0) {
    port.guid.value += in.number();
    if (port.guid > last) return;
    port.port = static_cast<PortNumber>(in.number());
    const std::string_view body = in.bytes();
    if (!entries_.empty() && port <= entries_.back().port) {
      throw CorruptData("its ports are out of order");
    }
    if (port.guid < first) continue;
    entries_.push_back({port, from_unix_ms(static_cast<std::int64_t>(start)), body});
  }
}

void merge_by_port(std::span<const std::span<const PortBlock::Entry>> blocks,
                   const std::function<void(PortEntries)>& visit) {
  // Blocks mostly have the same ports, so a heap would gain nothing.
  std::vector rests(blocks.begin(), blocks.end());
  std::vector<const PortBlock::Entry*> entries;
  while (true) {
    std::optional<PortId> lowest;
    for (const auto& rest : rests) {
      if (!rest.empty() && (!lowest || rest[0].port < *lowest)) lowest = rest[0].port;
    }
    if (!lowest) return;
    entries.clear();
    for (auto& rest : rests) {
      if (rest.empty() || rest[0].port != *lowest) continue;
      entries.push_back(rest.data());
      rest = rest.subspan(1);
    }
    visit(entries);
  }
}

}  // namespace weft::storage
