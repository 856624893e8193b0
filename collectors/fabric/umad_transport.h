#pragma once

#include <map>
#include <vector>

#include "collectors/fabric/local_port.h"
#include "collectors/fabric/packet.h"
#include "collectors/fabric/transport.h"

namespace weft::fabric {

/// The kernel's MAD device of one port, through libibumad. Its agents take replies only.
class UmadTransport final : public Transport {
 public:
  /// Throws Failure.
  explicit UmadTransport(LocalPort port);
  ~UmadTransport() override;
  UmadTransport(const UmadTransport&) = delete;
  UmadTransport& operator=(const UmadTransport&) = delete;

  bool send(const Address& to, const Mad& mad, Milliseconds timeout) override;
  bool receive(Arrival& arrival, Instant latest) override;
  Instant now() const override { return Instant::clock::now(); }

 private:
  bool read(Arrival& arrival);

  LocalPort port_;
  int device_;
  std::map<MadClass, int> agents_;
  std::vector<std::uint8_t> outgoing_;  ///< libibumad's header, then a datagram.
  std::vector<std::uint8_t> incoming_;
};

}  // namespace weft::fabric
