#include "tools/sim/exchange.h"

#include <endian.h>

#include <algorithm>
#include <cerrno>

#include "tools/sim/administrator.h"
#include "tools/sim/subnet_agent.h"

namespace weft::sim {
namespace {

constexpr Lid kPermissiveLid = 0xffff;
constexpr std::size_t kMostHops = 63;
constexpr std::uint32_t kGeneralServicesKey = 0x8001'0000;

}  // namespace

Exchange::Exchange(const Fabric& fabric, Traffic& traffic, Timing timing)
    : fabric_(fabric),
      performance_(fabric, traffic),
      timing_(timing),
      busy_until_(fabric.topology().nodes().size()),
      statistics_(fabric.topology().nodes().size()) {}

void Exchange::submit(ClientId client, const Request& request, Elapsed sent) {
  Transaction transaction{.client = client, .header = request.header, .mad = request.mad};
  // The kernel keeps the upper half of a transaction id to tell its agents apart.
  put(transaction.mad, mad::kTransactionHigh,
      (client + 1) * UMAD_CA_MAX_AGENTS + request.header.agent);
  transaction.target = find_target(transaction.header, transaction.mad);
  statistics_.note_sent(transaction.mad, transaction.device());
  const Elapsed due = transmit(transaction, sent);
  pending_.emplace_hint(pending_.end(), due, transaction);
}

std::optional<Arrival> Exchange::find_target(const UserHeader& header, Mad& packet) const {
  if (get(packet, mad::kIsResponse) != 0) return std::nullopt;
  const Lid lid = be16toh(header.address.lid);
  const auto group = get(packet, mad::kClass);
  const bool is_smp = group == mad::kSubnetClass || group == mad::kDirectedClass;
  if (be32toh(header.address.qpn) != (is_smp ? 0 : 1)) return std::nullopt;
  if (!is_smp && be32toh(header.address.qkey) != kGeneralServicesKey) return std::nullopt;
  if (group == mad::kAdministrationClass && lid != fabric_.manager_lid()) return std::nullopt;
  if (group != mad::kDirectedClass) return fabric_.reach(lid);

  // A directed route may begin where a LID leads.
  const std::size_t hops = get(packet, mad::kHopCount);
  const auto start = lid == kPermissiveLid || lid == 0 ? fabric_.local() : fabric_.reach(lid);
  if (!start || hops > kMostHops) return std::nullopt;
  return fabric_.follow(*start, Bytes{packet}.subspan(mad::kInitialPath + 1, hops),
                        Bytes{packet}.subspan(mad::kReturnPath + 1, hops));
}

Elapsed Exchange::transmit(Transaction& transaction, Elapsed sent) {
  if (transaction.target) {
    Elapsed& busy_until = busy_until_[transaction.target->node];
    busy_until = std::max(busy_until, sent + timing_.round_trip / 2) + timing_.service;
    // A retry costs the device time again, but the answer to an earlier try still counts.
    transaction.reply_due = std::min(transaction.reply_due, busy_until + timing_.round_trip / 2);
  }
  const std::chrono::milliseconds timeout{transaction.header.timeout_ms};
  if (timeout.count() == 0) return transaction.target ? transaction.reply_due : sent;
  return std::min(transaction.reply_due, sent + timeout);
}

void Exchange::advance_to(Elapsed now, const Deliver& deliver) {
  // Without a timeout the kernel expects no reply, and drops the one that comes.
  static const Deliver kDiscard = [](ClientId, UserHeader, std::span<const std::uint8_t>) {};
  while (!pending_.empty() && pending_.begin()->first <= now) {
    auto entry = pending_.extract(pending_.begin());
    Transaction& transaction = entry.mapped();
    const bool awaited = transaction.header.timeout_ms != 0;
    const bool answered = transaction.reply_due <= entry.key();
    if (awaited && !answered && transaction.retries_used++ < transaction.header.retries) {
      statistics_.note_retry();
      entry.key() = transmit(transaction, entry.key());
      pending_.insert(std::move(entry));
      continue;
    }
    statistics_.note_finished(transaction.mad, transaction.device());
    if (answered) {
      // If the simulator itself is late, so is the reading: a reply is never older than its way.
      answer(transaction, now - timing_.round_trip / 2, awaited ? deliver : kDiscard);
    } else if (awaited) {
      statistics_.note_timeout();
      transaction.header.status = ETIMEDOUT;
      deliver(transaction.client, transaction.header,
              std::span{transaction.mad}.first(mad::kHeaderSize));
    }
  }
}

void Exchange::answer(Transaction& transaction, Elapsed served, const Deliver& deliver) {
  const UserHeader header{.agent = transaction.header.agent, .address = transaction.header.address};
  switch (get(transaction.mad, mad::kClass)) {
    case mad::kAdministrationClass:
      return deliver(transaction.client, header, answer_administration(fabric_, transaction.mad));
    case mad::kSubnetClass:
    case mad::kDirectedClass:
      answer_subnet_management(fabric_, *transaction.target, transaction.mad);
      break;
    case mad::kPerformanceClass:
      performance_.answer(*transaction.target, served, transaction.mad);
      break;
    default:
      mad::mark_answered(transaction.mad, mad::Status::kUnsupported);
  }
  deliver(transaction.client, header, transaction.mad);
}

std::optional<Elapsed> Exchange::next_due() const {
  if (pending_.empty()) return std::nullopt;
  return pending_.begin()->first;
}

void Exchange::forget(ClientId client) {
  std::erase_if(pending_, [&](const auto& entry) {
    const Transaction& transaction = entry.second;
    if (transaction.client != client) return false;
    statistics_.note_finished(transaction.mad, transaction.device());
    return true;
  });
}

}  // namespace weft::sim
