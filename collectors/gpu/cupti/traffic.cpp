#include "collectors/gpu/cupti/traffic.h"

#include <cupti.h>

#include <algorithm>

#include "collectors/gpu/devices.h"
#include "collectors/gpu/ledger.h"
#include "collectors/gpu/sites.h"

namespace weft::gpu_agent {
namespace {

/// A place in an object.
struct Touch {
  std::uint64_t offset = 0;
  Offset object = 0;
  std::uint64_t length = 0;  ///< As in Extent.
};

/// Sorted by address. Freed ones stay until their place is taken, for migrations reported late.
class Allocations {
 public:
  void add(std::uint64_t start, std::uint64_t size, Offset object) {
    const auto is_freed = [](const Range& range) { return range.is_freed; };
    if (count_ == ranges_.size()) count_ = std::remove_if(begin(), end(), is_freed) - begin();
    if (count_ == ranges_.size()) return void(ledger.drop());
    Range* first = first_ending_after(start);
    Range* last =
        std::find_if(first, end(), [&](const Range& range) { return range.start >= start + size; });
    std::memmove(first + 1, last, (end() - last) * sizeof(Range));
    count_ = count_ + 1 - (last - first);
    *first = {start, start + size, object};
  }

  void free(std::uint64_t start) {
    Range* range = first_ending_after(start);
    if (range != end() && range->start == start) range->is_freed = true;
  }

  Touch find(std::uint64_t address, bool may_be_freed) {
    const Range* range = first_ending_after(address);
    if (range == end() || range->start > address || (range->is_freed && !may_be_freed)) return {};
    return {address - range->start, range->object};
  }

 private:
  struct Range {
    std::uint64_t start;
    std::uint64_t end;
    Offset object;
    bool is_freed;
  };

  Range* begin() { return ranges_.data(); }
  Range* end() { return ranges_.data() + count_; }
  Range* first_ending_after(std::uint64_t address) {
    return std::ranges::upper_bound(begin(), end(), address, {}, &Range::end);
  }

  std::array<Range, 1 << 16> ranges_{};
  std::size_t count_ = 0;
};

/// A call whose record has yet to come. CUPTI's record has no addresses and no stack.
struct AwaitedCopy {
  Touch touch;
  std::uint32_t correlation = 0;
  Offset site = 0;
};

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
constinit Allocations allocations;
/// By correlation id, which every call of the driver raises. One that waits too long loses its
/// site.
constinit std::array<AwaitedCopy, 1 << 18> awaited;

/// The bytes are spread evenly over the length.
void add_cells(TransfersRecord& record, Touch touch, std::uint64_t bytes) {
  const std::uint64_t size = ledger.at<ObjectRecord>(touch.object).key.size;
  const std::uint64_t width = (size - 1) / kCells + 1;
  const std::uint64_t length = std::max(touch.length, bytes);
  const std::uint64_t end = touch.offset + std::min(length, size - touch.offset);
  const auto bytes_before = [&](std::uint64_t at) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(at - touch.offset) * bytes / length);
  };
  for (std::uint64_t at = touch.offset; at < end;) {
    const std::uint64_t next = std::min(end, (at / width + 1) * width);
    add(record.cells[at / width], bytes_before(next) - bytes_before(at));
    at = next;
  }
}

void count(TransfersRecord::Key key, Touch touch, Tally tally) {
  key.object = touch.object;
  const Offset offset = ledger.find_or_add<TransfersRecord>(key);
  if (offset == 0) return;
  auto& record = ledger.at<TransfersRecord>(offset);
  if (touch.object != 0) add_cells(record, touch, tally.bytes);
  add(record.tally, tally);
}

Offset device(std::uint32_t ordinal) { return device_numbered(static_cast<int>(ordinal)); }

void count_copy(std::uint32_t correlation, Offset from, Offset to, Tally tally) {
  AwaitedCopy call;
  {
    const Exclusive exclusive{mutex};
    call = awaited[correlation % awaited.size()];
  }
  if (call.correlation != correlation) call = {};
  count({from, to, call.site}, call.touch, tally);
}

// CUPTI numbers each revision of a record, and these are the ones that it writes.
using Copy = CUpti_ActivityMemcpy6;
using Migration = CUpti_ActivityUnifiedMemoryCounter3;
using PeerCopy = CUpti_ActivityMemcpyPtoP4;

void count(const Copy& copy) {
  const auto kind = static_cast<CUpti_ActivityMemcpyKind>(copy.copyKind);
  if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN || kind >= CUPTI_ACTIVITY_MEMCPY_KIND_PTOP) return;
  const bool on_host = kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOH;
  const bool from_host =
      on_host || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
  const bool to_host =
      on_host || kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || kind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
  const Offset gpu = device(copy.deviceId);
  // A batch's copies may share a record.
  count_copy(copy.correlationId, from_host ? 0 : gpu, to_host ? 0 : gpu,
             {std::max<std::uint64_t>(copy.copyCount, 1), copy.bytes});
}

void count(const Migration& migration) {
  const bool from_host =
      migration.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
  const bool to_host =
      migration.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH;
  if (!from_host && !to_host &&
      migration.counterKind != CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD)
    return;
  Touch touch;
  {
    const Exclusive exclusive{mutex};
    touch = allocations.find(migration.address, true);
  }
  // No call causes a migration, so its line is the one that allocated the memory.
  const Offset site = touch.object == 0 ? 0 : ledger.at<ObjectRecord>(touch.object).key.site;
  count({.from = from_host ? 0 : device(migration.srcId),
         .to = to_host ? 0 : device(migration.dstId),
         .site = site,
         .migrated = 1},
        touch, {1, migration.value});
}

}  // namespace

void note_allocation(std::uint64_t address, std::uint64_t size, bool is_managed) {
  if (size == 0) return;
  const Offset object =
      ledger.find_or_add<ObjectRecord>({size, is_managed ? 0 : current_device(), calling_site()});
  const Exclusive exclusive{mutex};
  allocations.add(address, size, object);
}

void note_free(std::uint64_t address) {
  const Exclusive exclusive{mutex};
  allocations.free(address);
}

void note_copy(std::uint32_t correlation, Extent source, Extent destination) {
  const Offset site = calling_site();
  const Exclusive exclusive{mutex};
  const auto touch_of = [](Extent extent) {
    Touch touch = allocations.find(extent.address, false);
    touch.length = extent.length;
    return touch;
  };
  const Touch written = touch_of(destination);
  awaited[correlation % awaited.size()] = {written.object != 0 ? written : touch_of(source),
                                           correlation, site};
}

void count_activity(std::span<std::uint8_t> buffer) {
  CUpti_Activity* record = nullptr;
  while (!buffer.empty() &&
         cuptiActivityGetNextRecord(buffer.data(), buffer.size(), &record) == CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      count(*reinterpret_cast<const Copy*>(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) {
      count(*reinterpret_cast<const Migration*>(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
      const auto& copy = *reinterpret_cast<const PeerCopy*>(record);
      count_copy(copy.correlationId, device(copy.srcDeviceId), device(copy.dstDeviceId),
                 {1, copy.bytes});
    }
  }
  ledger.keep_in_touch();
}

}  // namespace weft::gpu_agent
