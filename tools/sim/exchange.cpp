#include "tools/sim/exchange.h"

#include <algorithm>
#include <cerrno>

#include "tools/sim/administrator.h"
#include "tools/sim/mishaps.h"
#include "tools/sim/performance_agent.h"
#include "tools/sim/subnet_agent.h"

namespace weft::sim {
namespace {

constexpr int kSlowQueue = 16;

UserHeader reply_header(const UserHeader& request) {
  return {.agent = request.agent, .address = request.address};
}

}  // namespace

Exchange::Exchange(const Fabric& fabric, CounterBank& counters, Timing timing)
    : fabric_(fabric),
      counters_(counters),
      timing_(timing),
      busy_until_(fabric.topology().nodes().size()),
      statistics_(fabric.topology().nodes().size()) {}

void Exchange::submit(ClientId client, Arrival from, const Request& request, Elapsed sent) {
  Transaction transaction{
      .client = client, .from = from, .header = request.header, .mad = request.mad};
  // The kernel keeps the upper half of a transaction id to tell its agents apart.
  put(transaction.mad, mad::kTransactionHigh,
      (client + 1) * UMAD_CA_MAX_AGENTS + request.header.agent);
  const Elapsed due = transmit(transaction, sent);
  statistics_.note_sent(transaction.mad, transaction.device, sent);
  pending_.emplace_hint(pending_.end(), due, transaction);
}

Elapsed Exchange::transmit(Transaction& transaction, Elapsed sent) {
  const auto delivery =
      deliver_request(fabric_, transaction.from, transaction.header.address, transaction.mad);
  if (delivery && transaction.retries_used == 0) transaction.device = delivery->at.node;
  if (delivery && delivery->is_heard) reach_device(transaction, *delivery, sent);
  const std::chrono::milliseconds timeout{transaction.header.timeout_ms};
  if (timeout.count() == 0 && transaction.reply_due != Elapsed::max()) return transaction.reply_due;
  return std::min(transaction.reply_due, sent + timeout);
}

void Exchange::reach_device(Transaction& transaction, const Delivery& delivery, Elapsed sent) {
  const NodeIndex node = delivery.at.node;
  const DeviceConditions& device = fabric_.device(node);
  Elapsed& busy_until = busy_until_[node];
  const Elapsed slowness =
      mad::is_smp(transaction.mad) ? device.smp_slowness : device.performance_slowness;
  const Elapsed arrival = sent + timing_.round_trip / 2;
  // A device's queue is short, so a slow one drops requests and does not fall behind without end.
  if (slowness > Elapsed{} && busy_until > arrival + kSlowQueue * slowness) return;
  busy_until = std::max(busy_until, arrival) + timing_.service + slowness;
  const Elapsed due = busy_until + timing_.round_trip / 2;

  const ReplyFault* const fault = draw_mishap(fabric_.conditions(), node, transaction.mad);
  if (fault && (fault->mishap == Mishap::kLost || fault->mishap == Mishap::kLate)) {
    statistics_.note_mishap(fault->mishap);
    const auto bytes = serve(transaction, delivery, sent);
    const std::chrono::milliseconds timeout{transaction.header.timeout_ms};
    if (fault->mishap == Mishap::kLost || timeout.count() == 0) return;
    stragglers_.emplace(
        std::max(due, sent + timeout) + fault->delay,
        Straggler{
            transaction.client, reply_header(transaction.header), {bytes.begin(), bytes.end()}});
  } else if (due < transaction.reply_due) {
    // A retry costs the device time again, but the answer to an earlier try still counts.
    transaction.reply_due = due;
    transaction.delivery = delivery;
    transaction.mishap = fault ? fault->mishap : Mishap::kNone;
    transaction.mishap_delay = fault ? fault->delay : Elapsed{};
  }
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
    statistics_.note_finished(transaction.mad, transaction.device);
    if (answered) {
      answer(transaction, now, awaited ? deliver : kDiscard);
    } else if (awaited) {
      statistics_.note_timeout();
      transaction.header.status = ETIMEDOUT;
      deliver(transaction.client, transaction.header,
              std::span{transaction.mad}.first(mad::kHeaderSize));
    }
  }
  while (!stragglers_.empty() && stragglers_.begin()->first <= now) {
    const auto entry = stragglers_.extract(stragglers_.begin());
    deliver(entry.mapped().client, entry.mapped().header, entry.mapped().bytes);
  }
}

std::span<const std::uint8_t> Exchange::serve(const Transaction& transaction,
                                              const Delivery& delivery, Elapsed moment) {
  Mad packet = transaction.mad;
  const auto group = get(packet, mad::kClass);
  if (group == mad::kAdministrationClass) return reply_ = answer_administration(fabric_, packet);
  if (mad::is_smp(packet)) {
    answer_subnet_management(fabric_, delivery.at, moment, packet);
  } else if (group != mad::kPerformanceClass) {
    mad::mark_answered(packet, mad::Status::kUnsupported);
  } else if (delivery.is_sent_elsewhere && fabric_.device(delivery.at.node).redirect) {
    answer_with_redirect(fabric_, delivery.at, packet);
  } else {
    counters_.advance_to(moment);
    answer_performance(fabric_, counters_, delivery.at, packet);
  }
  reply_.assign(packet.begin(), packet.end());
  return reply_;
}

void Exchange::answer(const Transaction& transaction, Elapsed now, const Deliver& deliver) {
  const ClientId client = transaction.client;
  const UserHeader header = reply_header(transaction.header);
  const Mishap mishap = transaction.mishap;
  const std::uint64_t turn = mishap == Mishap::kNone ? 0 : statistics_.note_mishap(mishap);
  if (mishap == Mishap::kBusy) {
    Mad refusal = transaction.mad;
    mad::mark_answered(refusal, mad::Status::kBusy);
    return deliver(client, header, refusal);
  }
  // If the simulator itself is late, so is the reading: a reply is never older than its way.
  const auto reply = serve(transaction, transaction.delivery, now - timing_.round_trip / 2);
  if (mishap == Mishap::kMalformed) return deliver(client, header, malformed_from(reply, turn));
  if (mishap == Mishap::kStray) deliver(client, header, stray_from(reply));
  deliver(client, header, reply);
  if (mishap == Mishap::kDuplicate && transaction.header.timeout_ms != 0) {
    stragglers_.emplace(now + transaction.mishap_delay,
                        Straggler{client, header, {reply.begin(), reply.end()}});
  }
}

std::optional<Elapsed> Exchange::next_due() const {
  if (pending_.empty() && stragglers_.empty()) return std::nullopt;
  return std::min(pending_.empty() ? Elapsed::max() : pending_.begin()->first,
                  stragglers_.empty() ? Elapsed::max() : stragglers_.begin()->first);
}

void Exchange::forget(ClientId client) {
  std::erase_if(stragglers_, [&](const auto& entry) { return entry.second.client == client; });
  std::erase_if(pending_, [&](const auto& entry) {
    const Transaction& transaction = entry.second;
    if (transaction.client != client) return false;
    statistics_.note_finished(transaction.mad, transaction.device);
    // The stock tools keep a timer of their own, which may run out just before this one.
    if (transaction.header.timeout_ms != 0 && transaction.reply_due > entry.first)
      statistics_.note_timeout();
    return true;
  });
}

}  // namespace weft::sim
