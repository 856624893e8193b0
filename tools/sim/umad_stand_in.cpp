// Preloaded ahead of libibumad, this replaces the calls that would reach sysfs or the kernel. Those
// that only fill in or print a buffer remain the real library's.

#include <endian.h>
#include <poll.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "tools/sim/client_port.h"

namespace weft::sim {
namespace {

struct OpenPort {
  ClientPort link;
  std::uint8_t local_port = 0;
  std::uint32_t agents = 0;  ///< A bit for each that is registered.
};

std::mutex ports_mutex;
/// Plain pointers, so that a port outlasts the exit handlers that may still use it.
std::array<OpenPort*, UMAD_MAX_PORTS> ports;

/// With ports_mutex held.
OpenPort* find_port(int fd) {
  for (OpenPort* const port : ports) {
    if (port && port->link.fd() == fd) return port;
  }
  return nullptr;
}

bool has_reply(int fd) {
  const std::lock_guard lock{ports_mutex};
  OpenPort* const port = find_port(fd);
  return port && port->link.has_reply();
}

/// It has no ports if the simulator is gone.
Greeting describe_host() {
  Greeting greeting;
  return ClientPort::connect_to_simulator(greeting) ? greeting : Greeting{};
}

std::span<const LocalPort> ports_of(const Greeting& host) {
  return std::span{host.ports}.first(host.port_count);
}

/// Like libibumad, it prefers an active port where the caller leaves the choice open.
const LocalPort* choose_port(const Greeting& host, const char* adapter, int number) {
  const LocalPort* best = nullptr;
  const auto consider = [&](const LocalPort& port) {
    if (adapter && std::strcmp(adapter, port.adapter.data()) != 0) return;
    if (number != UMAD_ANY_PORT && number != port.number) return;
    if (!best || port.state > best->state) best = &port;
  };
  if (host.port_count > 0) consider(host.ports[host.default_port]);
  std::ranges::for_each(ports_of(host), consider);
  return best;
}

/// Empty if there is no such adapter.
std::span<const LocalPort> adapter_ports(const Greeting& host, const char* adapter) {
  const LocalPort* const chosen = choose_port(host, adapter, UMAD_ANY_PORT);
  if (!chosen) return {};
  const auto count = std::ranges::count(ports_of(host), chosen->adapter, &LocalPort::adapter);
  return {chosen - (chosen->number - 1), static_cast<std::size_t>(count)};
}

void fill_port(const Greeting& host, const LocalPort& local, umad_port_t& port) {
  port = {.portnum = local.number,
          .base_lid = local.lid,
          .lmc = local.lmc,
          .sm_lid = local.manager_lid,
          .state = local.state,
          .phys_state = local.state == 1 ? 2U : 5U,  // Polling or LinkUp
          .rate = local.gigabits,
          .capmask = htobe32(local.capability_mask),
          .gid_prefix = htobe64(host.subnet_prefix),
          .port_guid = htobe64(local.port_guid)};
  std::ranges::copy(local.adapter, port.ca_name);
  std::snprintf(port.link_layer, sizeof port.link_layer, "InfiniBand");
  port.pkeys = static_cast<std::uint16_t*>(std::malloc(sizeof host.partitions));
  if (!port.pkeys) return;
  std::ranges::copy(host.partitions, port.pkeys);
  port.pkeys_size = host.partition_count;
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
  const Greeting host = describe_host();
  int count = 0;
  for (const LocalPort& port : ports_of(host)) {
    if (port.number == 1 && count < max) std::ranges::copy(port.adapter, cas[count++]);
  }
  return count;
}

umad_device_node* umad_get_ca_device_list() {
  const Greeting host = describe_host();
  umad_device_node* head = nullptr;
  umad_device_node** tail = &head;
  for (const LocalPort& port : ports_of(host)) {
    if (port.number != 1) continue;
    // The name lies behind its node, in one allocation.
    auto* const node =
        static_cast<umad_device_node*>(std::malloc(sizeof(umad_device_node) + UMAD_CA_NAME_LEN));
    if (!node) break;
    char* const name = reinterpret_cast<char*>(node + 1);
    std::ranges::copy(port.adapter, name);
    *node = {.next = nullptr, .ca_name = name};
    *std::exchange(tail, &node->next) = node;
  }
  return head;
}

void umad_free_ca_device_list(umad_device_node* head) {
  while (head) std::free(std::exchange(head, head->next));
}

int umad_get_port(const char* ca_name, int portnum, umad_port_t* port) {
  const Greeting host = describe_host();
  const LocalPort* const local = choose_port(host, ca_name, portnum);
  if (!local) return fail(adapter_ports(host, ca_name).empty() ? ENODEV : EIO);
  fill_port(host, *local, *port);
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
  const Greeting host = describe_host();
  const auto locals = adapter_ports(host, ca_name);
  if (locals.empty()) return fail(ENODEV);
  *ca = {.node_type = 1,
         .numports = static_cast<int>(locals.size()),
         .fw_ver = "simulated",
         .hw_ver = "0",
         .node_guid = htobe64(locals[0].node_guid),
         .system_guid = htobe64(locals[0].system_guid)};
  std::ranges::copy(locals[0].adapter, ca->ca_name);
  std::snprintf(ca->ca_type, sizeof ca->ca_type, "MT%u", locals[0].device_id);
  for (const LocalPort& local : locals) {
    umad_port_t*& port = ca->ports[local.number];
    port = static_cast<umad_port_t*>(std::malloc(sizeof(umad_port_t)));
    if (port) fill_port(host, local, *port);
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
  const Greeting host = describe_host();
  const auto locals = adapter_ports(host, ca_name);
  if (locals.empty()) return fail(ENODEV);
  const int count = static_cast<int>(locals.size()) + 1;
  if (!portguids) return count;
  if (count > max) return fail(ENOMEM);
  portguids[0] = 0;
  for (const LocalPort& local : locals) portguids[local.number] = htobe64(local.port_guid);
  return count;
}

int umad_open_port(const char* ca_name, int portnum) {
  const std::lock_guard lock{ports_mutex};
  auto* const entry = std::ranges::find(ports, nullptr);
  if (entry == ports.end()) return fail(EMFILE);
  Greeting host;
  auto link = ClientPort::connect_to_simulator(host);
  const LocalPort* const local = link ? choose_port(host, ca_name, portnum) : nullptr;
  if (!local) return fail(ENODEV);
  *entry = new OpenPort{std::move(*link), static_cast<std::uint8_t>(local - host.ports.data())};
  return (*entry)->link.fd();
}

int umad_close_port(int portid) {
  const std::lock_guard lock{ports_mutex};
  if (OpenPort* const port = find_port(portid)) {
    delete std::exchange(*std::ranges::find(ports, port), nullptr);
  }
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
  const std::lock_guard lock{ports_mutex};
  OpenPort* const port = find_port(portid);
  if (!has_agent(port, agentid) || length < static_cast<int>(mad::kHeaderSize)) {
    errno = EINVAL;
    return -EIO;
  }
  auto& header = *static_cast<UserHeader*>(umad);
  header.agent = static_cast<std::uint32_t>(agentid);
  header.timeout_ms = static_cast<std::uint32_t>(timeout_ms);
  header.retries = static_cast<std::uint32_t>(retries);
  Request request{
      .sent = std::chrono::steady_clock::now(), .local_port = port->local_port, .header = header};
  std::memcpy(request.mad.data(), umad_get_mad(umad), std::min<size_t>(length, sizeof(Mad)));
  errno = 0;
  return port->link.submit(request) ? 0 : -EIO;
}

int umad_poll(int portid, int timeout_ms) {
  while (!has_reply(portid)) {
    pollfd wanted{.fd = portid, .events = POLLIN};
    const int ready = poll(&wanted, 1, timeout_ms);
    if (ready != 1) return ready == 0 ? -ETIMEDOUT : -EIO;
    if (wanted.revents != POLLIN) break;  // The read will say what is wrong.
  }
  return 0;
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
  return port ? port->link.read(static_cast<char*>(umad), *length) : fail(EBADF);
}
