#include "formats/ibnetdiscover.h"

#include <fmt/core.h>

#include <utility>

#include "formats/format_error.h"
#include "formats/scanner.h"
#include "formats/text_file.h"
#include "formats/topology_draft.h"

namespace weft::formats {
namespace {

std::optional<NodeKind> kind_named(std::string_view word, std::string_view a_switch,
                                   std::string_view an_adapter, std::string_view a_router) {
  if (word == a_switch) return NodeKind::kSwitch;
  if (word == an_adapter) return NodeKind::kAdapter;
  if (word == a_router) return NodeKind::kRouter;
  return std::nullopt;
}

/// Tells `[3] "S-..."` from a shell's `[1] 4242` or `[root@login ~]#`.
bool is_port_line(Scanner line) {
  if (!line.take("[")) return false;
  if (line.rest().empty()) return true;
  if (!line.number<unsigned>()) return false;
  if (line.rest().find("\"S-") != std::string_view::npos) return true;
  if (line.rest().find("\"H-") != std::string_view::npos) return true;
  return line.take("]") && line.rest().find_first_of("\"([") == 0;
}

class Reader {
 public:
  void read_line(std::string_view text, std::size_t number) {
    number_ = number;
    line_ = Scanner{text};
    if (is_port_line(line_)) return read_port();
    if (line_.take("vendid=")) return store(next_.vendor_id, "a vendor id");
    if (line_.take("devid=")) return store(next_.device_id, "a device id");
    if (line_.take("sysimgguid=")) return store(next_.system_guid.value, "a GUID");
    if (line_.take("switchguid=")) {
      guid();
      switch_port_guid_ = port_guid();
      return;
    }
    if (line_.take("#")) return read_comment();
    const auto word = line_.word();
    if (!Scanner{line_}.number<unsigned>()) return;
    if (const auto kind = kind_named(word, "Switch", "Ca", "Rt")) return read_node(*kind);
    if (const auto kind = kind_named(word, "SW", "CA", "RT")) return read_row(*kind);
  }

  TopologyFile finish() && {
    if (draft_.empty()) {
      throw FormatError(std::max<std::size_t>(number_, 1),
                        "the file ends without a switch or an adapter",
                        "give the output of ibnetdiscover, plain or with -g or -p");
    }
    file_.topology = std::move(draft_).finish(file_.warnings);
    return std::move(file_);
  }

 private:
  [[noreturn]] void refuse(std::string_view expected) {
    const auto rest = line_.rest();
    throw FormatError(number_,
                      fmt::format("expected {} at {}", expected,
                                  rest.empty() ? "the line's end" : fmt::format("'{:.30}'", rest)),
                      "save ibnetdiscover's output again, with no line cut or wrapped");
  }

  template <typename Value>
  Value need(std::optional<Value> value, std::string_view expected) {
    if (!value) refuse(expected);
    return *value;
  }

  void expect(std::string_view literal) {
    if (!line_.take(literal)) refuse(fmt::format("'{}'", literal));
  }

  template <typename Number>
  void store(Number& field, std::string_view expected) {
    field = need(line_.hex<Number>(), expected);
  }

  Guid guid() { return {need(line_.hex<std::uint64_t>(), "a GUID")}; }
  Lid lid() { return need(line_.number<Lid>(), "a LID"); }
  PortNumber port_number() { return need(line_.number<PortNumber>(), "a port number"); }

  /// `"S-0002c90300a00010"`
  Guid node_name() {
    if (!line_.take("\"S-") && !line_.take("\"H-") && !line_.take("\"R-")) {
      refuse("a node such as \"S-0002c90300a00010\"");
    }
    const Guid named = guid();
    expect("\"");
    return named;
  }

  /// `(2c90300c00011)`, or nothing.
  Guid port_guid() {
    if (!line_.take("(")) return {};
    const Guid found = guid();
    expect(")");
    return found;
  }

  /// `[3]`, then perhaps the number on a director's panel, `[ext 7]`, ibdiagnet's label, `(1/2/1)`,
  /// and the port's GUID. A label may look like a GUID, but a switch's port has none of its own.
  void read_port_name(Port& port, bool on_switch) {
    expect("[");
    port.number = port_number();
    expect("]");
    if (line_.take("[ext")) {
      need(line_.number<unsigned>(), "a port number");
      expect("]");
    }
    if (Scanner after = line_; after.skip_group('(', ')')) {
      if (on_switch || after.rest().starts_with('(')) line_ = after;
    }
    if (const Guid own = port_guid(); own != Guid{}) port.guid = own;
  }

  /// `lid 4 lmc 0`, or a leading part of it.
  void read_address(Port& port) {
    if (line_.take("lid")) port.lid = lid();
    if (!line_.take("lmc")) return;
    if (Scanner{line_}.number<unsigned>() > 7U) refuse("an LMC of 0 to 7");
    port.lmc = need(line_.number<std::uint8_t>(), "an LMC");
  }

  /// `4xEDR` or `4x EDR`. Question marks stand for what the tool did not know.
  LinkRate rate() {
    LinkRate found;
    if (const auto lanes = line_.number<std::uint8_t>()) {
      found.lanes = *lanes;
      expect("x");
    } else if (!line_.take("??")) {
      refuse("a width and speed such as 4xEDR");
    }
    const auto name = line_.word();
    found.speed = parse_link_speed(name).value_or(LinkSpeed::kUnknown);
    if (found.speed == LinkSpeed::kUnknown && name != "???") {
      file_.warnings.push_back(fmt::format("line {}: '{:.30}' is no known speed", number_, name));
    }
    return found;
  }

  void read_comment() {
    if (!line_.take("Initiated from node") || !line_.hex<std::uint64_t>()) return;
    if (line_.take("port")) file_.origin = parse_guid(line_.word());
  }

  /// `Switch 36 "S-..." # "leaf1" enhanced port 0 lid 3 lmc 0`
  void read_node(NodeKind kind) {
    Node node = std::exchange(next_, {});
    node.port_count = port_number();
    node.guid = node_name();
    if (line_.take("#")) node.description = need(line_.quoted('"'), "a description in quotes");
    node.kind = kind == NodeKind::kAdapter
                    ? kind_of_channel_adapter(node.device_id, node.description)
                    : kind;
    shared_ = {.guid = std::exchange(switch_port_guid_, {})};
    if (line_.take("enhanced") || line_.take("base")) {
      expect("port");
      expect("0");
      read_address(shared_);
    }
    owner_ = node.guid;
    owner_is_switch_ = kind == NodeKind::kSwitch;
    if (!draft_.add_node(std::move(node)).second) {
      throw FormatError(number_, fmt::format("node {} is described twice", to_string(*owner_)),
                        "keep the output of one run in each file");
    }
  }

  /// `[1](2c90300c00011) "S-..."[7] # lid 11 lmc 0 "leaf1" lid 3 4xEDR`
  void read_port() {
    if (!owner_) refuse("a Switch, Ca or Rt line before the port");
    TopologyDraft::Cable cable{.line = number_, .near = shared_};
    read_port_name(cable.near, owner_is_switch_);
    const bool leads_to_switch = line_.rest().starts_with("\"S-");
    const Guid far_node = node_name();
    read_port_name(cable.far, leads_to_switch);
    cable.near.peer = {far_node, cable.far.number};
    cable.far.peer = {*owner_, cable.near.number};
    if (line_.take("#")) {
      read_address(cable.near);
      need(line_.quoted('"'), "a description in quotes");
      read_address(cable.far);
      cable.near.rate = cable.far.rate = rate();
    }
    draft_.add_cable(cable);
  }

  Port row_end() {
    Port port{.lid = lid()};
    port.number = port_number();
    port.guid = guid();
    return port;
  }

  void add_row_node(NodeKind kind, const Port& port, std::string_view description) {
    if (kind == NodeKind::kAdapter) kind = kind_of_channel_adapter(0, description);
    Node& node =
        draft_.add_node({.guid = port.guid, .kind = kind, .description = std::string{description}})
            .first;
    node.port_count = std::max(node.port_count, port.number);
  }

  /// With -p: `CA 11 1 0x... 4x EDR - SW 3 1 0x... ( 'n1 mlx5_0' - 'leaf1' )`
  void read_row(NodeKind kind) {
    file_.adapters_by_port = true;
    TopologyDraft::Cable cable{.line = number_, .near = row_end()};
    cable.near.rate = rate();
    if (!line_.take("-")) {
      return add_row_node(kind, cable.near, need(line_.quoted('\''), "a description in quotes"));
    }
    const auto far_kind = need(kind_named(line_.word(), "SW", "CA", "RT"), "SW, CA or RT");
    cable.far = row_end();
    cable.far.rate = cable.near.rate;
    expect("(");
    constexpr std::string_view kBetween = "' - '";
    const auto names = need(line_.quoted('\''), "two descriptions in quotes");
    const auto split = names.find(kBetween);
    if (split == std::string_view::npos) refuse("two descriptions in quotes");
    add_row_node(kind, cable.near, names.substr(0, split));
    add_row_node(far_kind, cable.far, names.substr(split + kBetween.size()));
    cable.near.peer = {cable.far.guid, cable.far.number};
    cable.far.peer = {cable.near.guid, cable.near.number};
    draft_.add_cable(cable);
  }

  std::size_t number_ = 0;
  Scanner line_{""};
  Node next_;              ///< What the `name=value` lines have said of the coming node.
  Guid switch_port_guid_;  ///< Likewise.
  std::optional<Guid> owner_;
  bool owner_is_switch_ = false;
  Port shared_;  ///< What the ports of `owner_` have in common.
  TopologyDraft draft_;
  TopologyFile file_;
};

}  // namespace

bool holds_topology(std::string_view contents) {
  bool found = false;
  for_each_line(contents, [&](std::string_view text, std::size_t /*number*/) {
    Scanner line{text};
    const auto word = line.word();
    if (found || !line.number<unsigned>()) return;
    found = kind_named(word, "Switch", "Ca", "Rt")
                ? line.take("\"")
                : kind_named(word, "SW", "CA", "RT") && line.number<unsigned>() && line.take("0x");
  });
  return found;
}

TopologyFile read_ibnetdiscover(std::string_view contents) {
  Reader reader;
  for_each_line(contents,
                [&](std::string_view line, std::size_t number) { reader.read_line(line, number); });
  return std::move(reader).finish();
}

}  // namespace weft::formats
