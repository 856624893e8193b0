#pragma once

#include <memory>
#include <vector>

#include "collectors/fabric/local_port.h"
#include "collectors/fabric/packet.h"
#include "collectors/fabric/transport.h"

namespace weft::fabric {

/// The kernel's MAD devices of one port, through libibumad. Their agents take replies only.
class UmadTransport final : public Transport {
 public:
  /// `partition_index` is for counter requests. Throws Failure.
  explicit UmadTransport(const Attachment& attachment, int partition_index = 0);
  UmadTransport(const UmadTransport&) = delete;
  UmadTransport& operator=(const UmadTransport&) = delete;

  bool send(const Address& to, const Mad& mad, Milliseconds timeout) override;
  bool receive(Arrival& arrival, Instant latest) override;
  Instant now() const override { return Instant::clock::now(); }

 private:
  struct Device;

  bool read(Arrival& arrival);
  bool read(const Device& device, Arrival& arrival);
  bool wait(Milliseconds longest) const;

  std::shared_ptr<Device> smps_;
  std::shared_ptr<Device> counters_;  ///< As a rule the same.
  int directed_agent_;
  int by_lid_agent_;
  int counter_agent_;
  int partition_index_;
  bool smps_first_ = false;
  std::vector<std::uint8_t> outgoing_;  ///< libibumad's header, then a datagram.
  std::vector<std::uint8_t> incoming_;
};

}  // namespace weft::fabric
