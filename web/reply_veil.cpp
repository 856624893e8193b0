#include "web/reply_veil.h"

#include <algorithm>
#include <boost/json/parse.hpp>

#include "model/event.h"
#include "web/json.h"

namespace weft::web {
namespace {

/// Weft's own words, and the names of equipment.
constexpr std::string_view kFabricTexts[]{"adaptive_routing",
                                          "basis",
                                          "cause",
                                          "cut_off",
                                          "fabric",
                                          "guid",
                                          "host",
                                          "hosts",
                                          "kind",
                                          "lose_bandwidth",
                                          "lose_rail",
                                          "matched",
                                          "name",
                                          "peer_name",
                                          "reasons",
                                          "saturated",
                                          "severity",
                                          "speed",
                                          "topology_version",
                                          "version"};

/// What a job does to the fabric, as opposed to what it is.
constexpr std::string_view kTrafficFields[]{"basis",
                                            "bytes",
                                            "bytes_per_second",
                                            "caused_seconds",
                                            "crosses_root",
                                            "effect",
                                            "from",
                                            "indistinguishable",
                                            "loss",
                                            "share",
                                            "suffered_seconds",
                                            "to"};

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

/// Empty if it is absent, or no text.
std::string_view text_of(const json::object& object, std::string_view field) {
  const json::value* value = object.if_contains(field);
  return value != nullptr && value->is_string() ? std::string_view{value->get_string()} : "";
}

std::optional<JobKey> key_of(const json::object& object) {
  const json::value* attempt = object.if_contains("attempt");
  if (attempt == nullptr || !attempt->is_number()) return std::nullopt;
  return JobKey{std::string{text_of(object, "cluster")}, std::string{text_of(object, "id")},
                attempt->to_number<std::uint32_t>()};
}

/// The health rules write these kinds' messages, and are told of no jobs.
bool is_about_equipment(const json::object& event) {
  const auto kind = parse_event_kind(text_of(event, "kind"));
  return kind && *kind <= EventKind::kAdaptiveRouting;
}

/// Passes over those that say that they are `user`'s.
void gather_jobs(const json::value& value, std::string_view user, std::set<JobKey>& keys) {
  if (const auto* array = value.if_array()) {
    for (const json::value& element : *array) gather_jobs(element, user, keys);
  } else if (const auto* object = value.if_object()) {
    const auto key = key_of(*object);
    if (key && (user.empty() || text_of(*object, "user") != user)) keys.insert(*key);
    for (const auto& field : *object) gather_jobs(field.value(), user, keys);
  }
}

void sift(json::object& object, JobVeil& veil);

void sift(json::value& value, bool keeps_text, JobVeil& veil) {
  if (auto* object = value.if_object()) {
    sift(*object, veil);
  } else if (auto* array = value.if_array()) {
    for (json::value& element : *array) sift(element, keeps_text, veil);
  } else if (value.is_string() && !keeps_text) {
    value.emplace_string();
  }
}

void sift_job(json::object& job, const JobKey& key, JobVeil& veil) {
  for (auto& field : job) {
    if (!veil.shows(key) && !is_among(kTrafficFields, field.key())) field.value() = nullptr;
    sift(field.value(), true, veil);
  }
  for (const auto& field : to_json(veil.cover(key))) job[field.key()] = field.value();
}

void sift(json::object& object, JobVeil& veil) {
  if (const auto key = key_of(object)) return sift_job(object, *key, veil);
  const bool is_harmless_event = is_about_equipment(object);
  for (auto& field : object) {
    const bool of_event = field.key() == "id" || field.key() == "message";
    sift(field.value(), of_event ? is_harmless_event : is_among(kFabricTexts, field.key()), veil);
  }
  if (json::value* ids = object.if_contains("victim_jobs")) {
    json::array& covered = ids->emplace_array();
    for (const json::value& victim : object.at("victims").as_array()) {
      covered.push_back(victim.at("id"));
    }
  }
}

}  // namespace

bool may_name_jobs(std::string_view reply) {
  return reply.find(R"("attempt":)") != std::string_view::npos;
}

bool names_other_jobs(std::string_view reply, const std::string& user, JobVeil& veil) {
  if (!may_name_jobs(reply)) return false;
  std::set<JobKey> keys;
  gather_jobs(json::parse(reply), user, keys);
  veil.look_up(keys);
  return std::ranges::any_of(
      keys, [&](const JobKey& key) { return key.id != kAnotherJob && !veil.shows(key); });
}

std::string veiled(std::string_view reply, JobVeil& veil) {
  json::value document = json::parse(reply);
  std::set<JobKey> keys;
  gather_jobs(document, "", keys);
  veil.look_up(std::move(keys));
  sift(document.as_object(), veil);
  return web::serialize(document.as_object()) + '\n';
}

}  // namespace weft::web
