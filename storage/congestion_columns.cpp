#include "storage/congestion_columns.h"

#include <boost/json.hpp>

namespace weft::storage {
namespace {

namespace json = boost::json;

template <typename T, typename Convert>
json::array array_of(const std::vector<T>& items, Convert convert) {
  json::array array;
  for (const T& item : items) array.emplace_back(convert(item));
  return array;
}

template <typename Convert>
auto vector_of(const json::value& array, Convert convert) {
  return column_of(array.as_array(), convert);
}

std::string text_of(const json::value& value) { return std::string{value.as_string()}; }

json::object key_json(const JobKey& key) {
  return {{"cluster", key.cluster}, {"id", key.id}, {"attempt", key.attempt}};
}

JobKey key_from(const json::value& key) {
  return {text_of(key.at("cluster")), text_of(key.at("id")),
          key.at("attempt").to_number<std::uint32_t>()};
}

PortId port_from(const json::value& port) {
  const std::string text = text_of(port);
  const auto slash = text.find('/');
  return {parse_guid(text.substr(0, slash)).value(),
          static_cast<PortNumber>(std::stoi(text.substr(slash + 1)))};
}

json::object culprit_json(const Culprit& culprit) {
  return {{"job", key_json(culprit.job)},
          {"share", culprit.share},
          {"basis", to_string(culprit.basis)},
          {"indistinguishable", array_of(culprit.indistinguishable, key_json)}};
}

Culprit culprit_from(const json::value& culprit) {
  return {key_from(culprit.at("job")), culprit.at("share").to_number<double>(),
          basis_named(culprit.at("basis").as_string()),
          vector_of(culprit.at("indistinguishable"), key_from)};
}

json::object victim_json(const Victim& victim) {
  return {{"job", key_json(victim.job)}, {"loss", victim.loss}, {"crosses", victim.crosses_root}};
}

Victim victim_from(const json::value& victim) {
  return {key_from(victim.at("job")), victim.at("loss").to_number<double>(),
          victim.at("crosses").as_bool()};
}

}  // namespace

Basis basis_named(std::string_view name) {
  for (const Basis basis : {Basis::kMeasured, Basis::kModelled, Basis::kImported}) {
    if (to_string(basis) == name) return basis;
  }
  return Basis::kEstimated;
}

std::string tree_to_json(const CongestionTree& tree) {
  return json::serialize(json::object{
      {"root", to_string(tree.root)},
      {"peer", to_string(tree.peer)},
      {"name", tree.name},
      {"peer_name", tree.peer_name},
      {"kind", to_string(tree.kind)},
      {"uneven", tree.uneven},
      {"utilization", tree.utilization},
      {"lost", tree.lost},
      {"victim_ports", array_of(tree.victim_ports, [](PortId port) { return to_string(port); })},
      {"culprits", array_of(tree.culprits, culprit_json)},
      {"victims", array_of(tree.victims, victim_json)}});
}

CongestionTree tree_from_json(const std::string& text) {
  const json::value tree = json::parse(text);
  return {.root = port_from(tree.at("root")),
          .peer = port_from(tree.at("peer")),
          .name = text_of(tree.at("name")),
          .peer_name = text_of(tree.at("peer_name")),
          .kind = parse_root_kind(tree.at("kind").as_string()).value(),
          .uneven = tree.at("uneven").as_bool(),
          .utilization = tree.at("utilization").to_number<double>(),
          .lost = tree.at("lost").to_number<double>(),
          .victim_ports = vector_of(tree.at("victim_ports"), port_from),
          .culprits = vector_of(tree.at("culprits"), culprit_from),
          .victims = vector_of(tree.at("victims"), victim_from)};
}

}  // namespace weft::storage
