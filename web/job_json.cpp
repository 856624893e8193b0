#include "web/job_json.h"

namespace weft::web {

json::object job_json(const Job& job) {
  return extended(to_json(job.key), {{"name", null_if_empty(job.name)},
                                     {"user", null_if_empty(job.user)},
                                     {"account", null_if_empty(job.account)},
                                     {"partition", null_if_empty(job.partition)},
                                     {"aliases", to_json(job.aliases)},
                                     {"hosts", to_json(job.hosts)},
                                     {"start", to_json(job.start)},
                                     {"end", to_json(job.end)},
                                     {"state", job.state},
                                     {"state_confirmed", job.state_confirmed},
                                     {"simulated", job.simulated}});
}

}  // namespace weft::web
