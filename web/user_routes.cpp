#include "web/user_routes.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/failure.h"
#include "web/reply_veil.h"

namespace weft::web {
namespace {

/// Why a user may see a route. With any but kVeiled, a reply that names another's job is withheld.
enum class Rule : std::uint8_t {
  kNoJobs,        ///< It is about equipment alone.
  kVeiled,        ///< It may name anybody's jobs, or quote admins, so it goes through veiled().
  kOwnJob,        ///< `{id}` must be the user's. Any sentence about others uses Arguments::veil().
  kOwnFootprint,  ///< The same, but the route takes every job that fits, and not just the newest.
  kOwnJobs,       ///< It takes `user`, which is filled in.
};

constexpr std::pair<std::string_view, Rule> kOpenRoutes[]{
    {"/openapi.json", Rule::kNoJobs},
    {"/session", Rule::kNoJobs},
    {"/live", Rule::kNoJobs},
    {"/labels", Rule::kNoJobs},
    {"/thresholds", Rule::kNoJobs},
    {"/fabrics/{fabric}/topology", Rule::kNoJobs},
    {"/fabrics/{fabric}/topology/compact", Rule::kNoJobs},
    {"/fabrics/{fabric}/load", Rule::kNoJobs},
    {"/fabrics/{fabric}/route", Rule::kNoJobs},
    {"/fabrics/{fabric}/changes", Rule::kNoJobs},
    {"/fabrics/{fabric}/reroutes", Rule::kNoJobs},
    {"/fabrics/{fabric}/history", Rule::kNoJobs},
    {"/fabrics/{fabric}/series", Rule::kNoJobs},
    {"/fabrics/{fabric}/top", Rule::kNoJobs},
    {"/fabrics/{fabric}/percentiles", Rule::kNoJobs},
    {"/fabrics/{fabric}/ports/{guid}/{port}/series", Rule::kNoJobs},

    {"/status", Rule::kVeiled},
    {"/search", Rule::kVeiled},
    {"/events", Rule::kVeiled},
    {"/silences", Rule::kVeiled},
    {"/episodes", Rule::kVeiled},
    {"/fabrics/{fabric}/health", Rule::kVeiled},
    {"/fabrics/{fabric}/cables", Rule::kVeiled},
    {"/fabrics/{fabric}/impact", Rule::kVeiled},
    {"/fabrics/{fabric}/congestion", Rule::kVeiled},
    {"/fabrics/{fabric}/jobs", Rule::kVeiled},
    {"/fabrics/{fabric}/ports/{guid}/{port}", Rule::kVeiled},
    {"/fabrics/{fabric}/ports/{guid}/{port}/jobs", Rule::kVeiled},

    {"/jobs/{id}", Rule::kOwnJob},
    {"/jobs/{id}/summary", Rule::kOwnJob},
    {"/jobs/{id}/report", Rule::kOwnJob},
    {"/jobs/{id}/compare", Rule::kOwnJob},
    {"/jobs/{id}/mpi", Rule::kOwnJob},
    {"/jobs/{id}/mpi/ranks", Rule::kOwnJob},
    {"/jobs/{id}/mpi/series", Rule::kOwnJob},
    {"/jobs/{id}/mpi/variables", Rule::kOwnJob},
    {"/jobs/{id}/matrix", Rule::kOwnJob},
    {"/jobs/{id}/usage", Rule::kOwnJob},
    {"/jobs/{id}/usage/series", Rule::kOwnJob},
    {"/jobs/{id}/gpu", Rule::kOwnJob},
    {"/jobs/{id}/gpu/origins", Rule::kOwnJob},
    {"/fabrics/{fabric}/jobs/{id}", Rule::kOwnFootprint},

    {"/jobs", Rule::kOwnJobs},
    {"/mpi/calls", Rule::kOwnJobs},
};

/// For the routes that are not confined to the user's jobs. A filter by name or account, say, would
/// tell of others' jobs by what it finds, however well they were veiled.
constexpr std::string_view kOpenParameters[]{
    "at",     "attempt", "by",   "chassis", "cluster", "fabric", "format", "from",  "from_port",
    "group",  "guid",    "host", "job",     "kind",    "limit",  "metric", "order", "p",
    "points", "port",    "q",    "root",    "step",    "switch", "tier",   "to",    "to_port"};

/// The names of the three parameters that choose a job.
struct JobParameters {
  const char* id;
  const char* cluster;
  const char* attempt;
};

Rule rule_for(const Route& route) {
  if (route.method == "GET" && route.pattern.starts_with(kApiPrefix)) {
    const auto path = std::string_view{route.pattern}.substr(kApiPrefix.size());
    for (const auto& [open, rule] : kOpenRoutes) {
      if (open == path) return rule;
    }
  }
  throw HttpError(403, "that is not open to users; it takes a viewer's or an admin's token");
}

/// Ends rather than tell of a job.
class JoblessStream : public Stream {
 public:
  explicit JoblessStream(std::shared_ptr<Stream> stream) : stream_(std::move(stream)) {}

  std::shared_ptr<const std::string> next() override {
    auto message = stream_->next();
    if (message && may_name_jobs(*message)) throw std::logic_error("a stream names a job");
    return message;
  }

 private:
  std::shared_ptr<Stream> stream_;
};

/// One request of one user.
class Visit {
 public:
  Visit(Rule rule, Fields fields, const Caller& caller, JobOwners& owners)
      : rule_(rule), fields_(std::move(fields)), caller_(caller), owners_(owners) {}

  Response answer(const Route& route, const Request& request) && {
    confine();
    Response response = route.answer(request, Arguments{fields_, &caller_, &veil_});
    // Somebody else's job may have taken the same key meanwhile.
    for (const JobParameters& names : asked_about_) own_job(names);
    if (response.stream) response.stream = std::make_shared<JoblessStream>(response.stream);
    const bool is_compressed = std::ranges::any_of(
        response.headers, [](const auto& header) { return header.first == "Content-Encoding"; });
    if (is_compressed) {
      if (rule_ != Rule::kNoJobs) throw std::logic_error("a compressed reply cannot be veiled");
    } else if (rule_ == Rule::kVeiled) {
      response.body = veiled(response.body, veil_);
    } else if (names_other_jobs(response.body, caller_.user, veil_)) {
      throw std::logic_error("its reply to a user named another's job, and was withheld");
    }
    return response;
  }

 private:
  void confine() {
    if (rule_ == Rule::kOwnJobs) {
      if (Arguments{fields_}.text("user").value_or(caller_.user) != caller_.user) {
        throw HttpError(403, fmt::format("you can see only the jobs of {}", caller_.user));
      }
      fields_["user"] = caller_.user;
    } else if (rule_ == Rule::kOwnJob || rule_ == Rule::kOwnFootprint) {
      pin({"id", "cluster", "attempt"});
    } else {
      for (const auto& [name, value] : fields_) {
        if (value.empty() || std::ranges::count(kOpenParameters, name) > 0) continue;
        throw HttpError(403, fmt::format("the parameter '{:.40}' is not open to users", name));
      }
    }
    pin({"job", "cluster", "attempt"});
    pin({"with", "with_cluster", "with_attempt"});
  }

  /// If these name a job, it must be the user's, and the route is held to that very one.
  void pin(const JobParameters& names) {
    if (!Arguments{fields_}.text(names.id)) return;
    const JobKey key = own_job(names);
    if (rule_ == Rule::kOwnFootprint) fields_[names.id] = key.id;
    fields_[names.cluster] = key.cluster;
    fields_[names.attempt] = std::to_string(key.attempt);
    veil_.show(key);
    asked_about_.push_back(names);
  }

  /// Another's job gets the same answer as one that never ran.
  JobKey own_job(const JobParameters& names) const {
    const Arguments arguments{fields_};
    const JobSelector selector{arguments.required(names.id),
                               arguments.text(names.cluster).value_or(""),
                               arguments.number(names.attempt, 0, UINT32_MAX)};
    const auto job = owners_.find(selector);
    if (job && job->user == caller_.user &&
        (rule_ != Rule::kOwnFootprint || !owners_.owned_by(caller_.user, {job->key}).empty())) {
      return job->key;
    }
    throw HttpError(
        404, fmt::format("{} has no job '{:.80}'{}", caller_.user, selector.id,
                         selector.cluster.empty() ? "; if several clusters use that id, say which"
                                                  : " on that cluster"));
  }

  /// The live routes go on without the database, and then every job is another's.
  std::set<JobKey> owned(const std::set<JobKey>& keys) const try {
    return owners_.owned_by(caller_.user, keys);
  } catch (const Unavailable&) {
    if (rule_ != Rule::kVeiled) throw;
    return {};
  }

  const Rule rule_;
  Fields fields_;
  const Caller& caller_;
  JobOwners& owners_;
  JobVeil veil_{[this](const std::set<JobKey>& keys) { return owned(keys); }};
  std::vector<JobParameters> asked_about_;
};

}  // namespace

Response answer_user(const Route& route, const Request& request, Fields fields,
                     const Caller& caller, JobOwners& owners) try {
  // An empty name would own the jobs whose user is unknown, and filter nothing.
  if (caller.user.empty()) throw HttpError(403, "the token names no user");
  return Visit{rule_for(route), std::move(fields), caller, owners}.answer(route, request);
} catch (const Unavailable&) {
  throw Unavailable("the database is unavailable");  // Where it is, and why, is for admins.
}

}  // namespace weft::web
