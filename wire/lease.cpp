#include "wire/lease.h"

#include "runtime/log.h"
#include "runtime/pause.h"

namespace weft::wire {

using namespace std::chrono_literals;

Lease::Lease(ServerAddress server, const std::string& fabric, const std::string& sender,
             std::chrono::milliseconds patience)
    : client_(std::move(server)),
      path_(fmt::format("/api/v1/fabrics/{}/lease", fabric)),
      body_(fmt::format(R"({{"sender":"{}","patience":"{}ms"}})", sender, patience.count())),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Lease::run(const std::stop_token& stop) {
  std::string last_trouble;
  do {
    std::string trouble;
    try {
      const Reply reply = client_.send({"POST", path_, "application/json", body_}, 5s, stop);
      if (reply.status == 200) {
        held_ = reply.body.find(R"("active":true)") != std::string::npos;
      } else {
        trouble = fmt::format("it answered {} {:.200}", reply.status, reply.body);
      }
    } catch (const std::exception& error) {
      trouble = error.what();
    }
    if (!trouble.empty() && trouble != last_trouble && !stop.stop_requested()) {
      log::warning("cannot ask {} whether to take over: {}", client_.url(), trouble);
    }
    last_trouble = trouble;
  } while (pause_for(500ms, stop));
}

}  // namespace weft::wire
