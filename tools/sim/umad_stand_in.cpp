// Preloaded ahead of libibumad, this replaces the calls that would reach sysfs or the kernel. Those
// that only fill in or print a buffer remain the real library's.

#include <endian.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <string_view>

#include "tools/sim/protocol.h"

namespace weft::sim {
namespace {

constexpr const char* kAdapterName = "mlx5_0";

struct ReplyStart {
  UserHeader header;
  Mad mad;
};

struct OpenPort {
  std::optional<int> fd;
  std::uint32_t agents = 0;  ///< A bit for each that is registered.
  /// The start of a reply that was too long for the caller's buffer, kept for the next call.
  std::optional<ReplyStart> unread;
};

std::mutex ports_mutex;
std::array<OpenPort, UMAD_MAX_PORTS> ports;

/// With ports_mutex held. An empty `fd` finds a free entry.
OpenPort* find_port(std::optional<int> fd) {
  auto* const found = std::ranges::find(ports, fd, &OpenPort::fd);
  return found == ports.end() ? nullptr : found;
}

int fail(int error) {
  errno = error;
  return -error;
}

/// Returns a new connection, or a negative error if there is no such adapter or port.
int connect_to(const char* adapter, int port, Greeting& greeting) {
  const char* const name = std::getenv(kSocketVariable);
  if (!name || (adapter && std::strcmp(adapter, kAdapterName) != 0)) return fail(ENODEV);
  sockaddr_un address{.sun_family = AF_UNIX};
  const auto length =
      std::string_view{name}.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (fd < 0) return -errno;
  if (TEMP_FAILURE_RETRY(connect(fd, reinterpret_cast<sockaddr*>(&address), size)) != 0 ||
      TEMP_FAILURE_RETRY(recv(fd, &greeting, sizeof greeting, 0)) != sizeof greeting ||
      (port != UMAD_ANY_PORT && port != greeting.port)) {
    close(fd);
    return fail(ENODEV);
  }
  return fd;
}

std::optional<Greeting> describe(const char* adapter, int port) {
  Greeting greeting;
  const int fd = connect_to(adapter, port, greeting);
  if (fd < 0) return std::nullopt;
  close(fd);
  return greeting;
}

/// The adapter's other ports appear to be down.
void fill_port(const Greeting& greeting, int number, umad_port_t& port) {
  port = {.portnum = number, .state = 1, .phys_state = 2, .rate = 10};
  std::snprintf(port.ca_name, sizeof port.ca_name, "%s", kAdapterName);
  std::snprintf(port.link_layer, sizeof port.link_layer, "InfiniBand");
  port.gid_prefix = htobe64(greeting.subnet_prefix);
  port.pkeys = static_cast<std::uint16_t*>(std::malloc(sizeof *port.pkeys));
  if (port.pkeys) port.pkeys[port.pkeys_size++] = 0xffff;
  if (number != greeting.port) return;
  port.capmask = htobe32(greeting.capability_mask);
  port.port_guid = htobe64(greeting.port_guid);
  if (greeting.lid == 0) return;
  port.base_lid = port.sm_lid = greeting.lid;
  port.lmc = greeting.lmc;
  port.state = 4;
  port.phys_state = 5;
  port.rate = greeting.gigabits;
}

int add_agent(int fd) {
  const std::lock_guard lock{ports_mutex};
  OpenPort* const port = find_port(fd);
  if (!port || port->agents == ~0U) return fail(EPERM);
  const int agent = std::countr_one(port->agents);
  port->agents |= 1U << agent;
  return agent;
}

bool has_agent(const OpenPort* port, int agent) {
  return port && agent >= 0 && agent < UMAD_CA_MAX_AGENTS && (port->agents >> agent & 1) != 0;
}

/// Like a read of the MAD device, which does not block.
int read_reply(OpenPort& port, char* buffer, int& length) {
  if (!port.unread) {
    ReplyStart start;
    const auto size = recv(*port.fd, &start, sizeof start, MSG_DONTWAIT);
    if (size <= 0) return fail(size < 0 && errno == EAGAIN ? EAGAIN : EIO);
    port.unread = start;
  }
  const UserHeader header = port.unread->header;
  const std::size_t room = sizeof header + static_cast<std::size_t>(std::max(length, 0));
  std::size_t copied = std::min<std::size_t>(header.length, sizeof(ReplyStart));
  if (room < copied) return fail(EINVAL);
  std::memcpy(buffer, &*port.unread, copied);
  length = static_cast<int>(header.length - sizeof header);
  if (room < header.length) return fail(ENOSPC);
  port.unread.reset();
  while (copied < header.length) {
    const auto size =
        TEMP_FAILURE_RETRY(recv(*port.fd, buffer + copied, header.length - copied, 0));
    if (size <= 0) return fail(EIO);
    copied += static_cast<std::size_t>(size);
  }
  return static_cast<int>(header.agent);
}

}  // namespace
}  // namespace weft::sim

using namespace weft::sim;

int umad_init() { return 0; }
int umad_done() { return 0; }

// The real library learns from the kernel that headers have room for a partition key's index.
size_t umad_size() { return sizeof(UserHeader); }
void* umad_get_mad(void* umad) { return static_cast<char*>(umad) + sizeof(UserHeader); }
int umad_get_pkey(void* umad) { return static_cast<UserHeader*>(umad)->address.pkey_index; }

int umad_set_pkey(void* umad, int pkey_index) {
  static_cast<UserHeader*>(umad)->address.pkey_index = static_cast<std::uint16_t>(pkey_index);
  return 0;
}

int umad_get_cas_names(char cas[][UMAD_CA_NAME_LEN], int max) {
  if (max < 1 || !describe(nullptr, UMAD_ANY_PORT)) return 0;
  std::snprintf(cas[0], UMAD_CA_NAME_LEN, "%s", kAdapterName);
  return 1;
}

umad_device_node* umad_get_ca_device_list() {
  if (!describe(nullptr, UMAD_ANY_PORT)) return nullptr;
  auto* const node = static_cast<umad_device_node*>(std::malloc(sizeof(umad_device_node)));
  if (node) *node = {.next = nullptr, .ca_name = kAdapterName};
  return node;
}

void umad_free_ca_device_list(umad_device_node* head) { std::free(head); }

int umad_get_port(const char* ca_name, int portnum, umad_port_t* port) {
  const auto greeting = describe(ca_name, UMAD_ANY_PORT);
  if (!greeting) return fail(ENODEV);
  if (portnum < 0 || portnum > greeting->port_count) return fail(EIO);
  fill_port(*greeting, portnum == UMAD_ANY_PORT ? greeting->port : portnum, *port);
  return 0;
}

int umad_release_port(umad_port_t* port) {
  if (!port) return -ENODEV;
  std::free(port->pkeys);
  port->pkeys = nullptr;
  port->pkeys_size = 0;
  return 0;
}

int umad_get_ca(const char* ca_name, umad_ca_t* ca) {
  const auto greeting = describe(ca_name, UMAD_ANY_PORT);
  if (!greeting) return fail(ENODEV);
  *ca = {.node_type = 1,
         .numports = std::min<int>(greeting->port_count, UMAD_CA_MAX_PORTS - 1),
         .fw_ver = "simulated",
         .hw_ver = "0",
         .node_guid = htobe64(greeting->node_guid),
         .system_guid = htobe64(greeting->system_guid)};
  std::snprintf(ca->ca_name, sizeof ca->ca_name, "%s", kAdapterName);
  std::snprintf(ca->ca_type, sizeof ca->ca_type, "MT%u", greeting->device_id);
  for (int number = 1; number <= ca->numports; ++number) {
    ca->ports[number] = static_cast<umad_port_t*>(std::malloc(sizeof(umad_port_t)));
    if (ca->ports[number]) fill_port(*greeting, number, *ca->ports[number]);
  }
  return 0;
}

int umad_release_ca(umad_ca_t* ca) {
  if (!ca) return -ENODEV;
  for (umad_port_t*& port : ca->ports) {
    umad_release_port(port);
    std::free(port);
    port = nullptr;
  }
  return 0;
}

int umad_get_ca_portguids(const char* ca_name, __be64* portguids, int max) {
  const auto greeting = describe(ca_name, UMAD_ANY_PORT);
  if (!greeting) return fail(ENODEV);
  const int count = greeting->port_count + 1;
  if (!portguids) return count;
  if (count > max) return fail(ENOMEM);
  std::fill_n(portguids, count, 0);
  portguids[greeting->port] = htobe64(greeting->port_guid);
  return count;
}

int umad_open_port(const char* ca_name, int portnum) {
  const std::lock_guard lock{ports_mutex};
  OpenPort* const port = find_port(std::nullopt);
  if (!port) return fail(EMFILE);
  Greeting greeting;
  const int fd = connect_to(ca_name, portnum, greeting);
  if (fd >= 0) port->fd = fd;
  return fd;
}

int umad_close_port(int portid) {
  const std::lock_guard lock{ports_mutex};
  if (OpenPort* const port = find_port(portid)) *port = {};
  close(portid);
  return 0;
}

int umad_get_fd(int portid) { return portid; }

int umad_register(int portid, int, int, uint8_t, long[16 / sizeof(long)]) {
  return add_agent(portid);
}

int umad_register_oui(int portid, int, uint8_t, uint8_t[3], long[16 / sizeof(long)]) {
  return add_agent(portid);
}

int umad_register2(int port_fd, umad_reg_attr*, uint32_t* agent_id) {
  const int agent = add_agent(port_fd);
  if (agent < 0) return -agent;
  *agent_id = static_cast<uint32_t>(agent);
  return 0;
}

int umad_unregister(int portid, int agentid) {
  const std::lock_guard lock{ports_mutex};
  OpenPort* const port = find_port(portid);
  if (!has_agent(port, agentid)) return fail(EINVAL);
  port->agents &= ~(1U << agentid);
  return 0;
}

int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
  {
    const std::lock_guard lock{ports_mutex};
    if (!has_agent(find_port(portid), agentid) || length < static_cast<int>(mad::kHeaderSize)) {
      errno = EINVAL;
      return -EIO;
    }
  }
  auto& header = *static_cast<UserHeader*>(umad);
  header.agent = static_cast<std::uint32_t>(agentid);
  header.timeout_ms = static_cast<std::uint32_t>(timeout_ms);
  header.retries = static_cast<std::uint32_t>(retries);
  Request request{.sent = std::chrono::steady_clock::now(), .header = header};
  std::memcpy(request.mad.data(), umad_get_mad(umad), std::min<size_t>(length, sizeof(Mad)));
  errno = 0;
  return TEMP_FAILURE_RETRY(send(portid, &request, sizeof request, MSG_NOSIGNAL)) < 0 ? -EIO : 0;
}

int umad_poll(int portid, int timeout_ms) {
  pollfd wanted{.fd = portid, .events = POLLIN};
  const int ready = poll(&wanted, 1, timeout_ms);
  return ready == 1 ? 0 : ready == 0 ? -ETIMEDOUT : -EIO;
}

int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  errno = 0;
  if (!umad || !length) return fail(EINVAL);
  if (const int error = timeout_ms == 0 ? 0 : umad_poll(portid, timeout_ms); error < 0) {
    if (errno == 0) errno = -error;
    return error;
  }
  const std::lock_guard lock{ports_mutex};
  OpenPort* const port = find_port(portid);
  return port ? read_reply(*port, static_cast<char*>(umad), *length) : fail(EBADF);
}
