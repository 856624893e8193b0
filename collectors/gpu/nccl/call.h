#pragma once

#include <bit>

#include "collectors/gpu/nccl/names.h"

namespace weft::gpu_agent {

/// One of NCCL's calls, as the ledger counts it.
class Call {
 public:
  Call(Offset communicator, const Name& operation, std::size_t count, const char* type, int partner)
      : key_{.communicator = communicator,
             .partner = operation.has_partner ? static_cast<std::uint32_t>(partner) : 0,
             .operation = operation.text},
        bytes_(count * names[type].element_size) {
    if (operation.counts_a_share) bytes_ *= ledger.at<CommunicatorRecord>(communicator).size;
    key_.sizes = std::bit_width(bytes_);
    ledger.keep_in_touch();
  }

  void set_method(const char* algorithm, const char* protocol, std::uint8_t channels) {
    key_.algorithm = names[algorithm].text;
    std::memcpy(&key_.protocol, &names[protocol].text, sizeof key_.protocol);
    key_.channels = channels;
  }

  /// Returns its record, or 0 if there is no room.
  Offset count(Stage stage, std::uint64_t times = 1) {
    key_.stage = stage;
    const Offset record = ledger.find_or_add<CallsRecord>(key_);
    if (record != 0) add(ledger.at<CallsRecord>(record).tally, {times, times * bytes_});
    return record;
  }

  /// After any other count.
  void count_at(Offset site, std::uint64_t times) {
    key_.site = site;
    count(Stage::kSampled, times);
  }

 private:
  CallsRecord::Key key_;
  std::uint64_t bytes_;
};

}  // namespace weft::gpu_agent
