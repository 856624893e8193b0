#include "collectors/gpu/ledger.h"

#include <cstdlib>
#include <ctime>

#include "collectors/segment/job_name.h"

namespace weft::gpu_agent {

constinit Ledger ledger;

namespace {

[[gnu::destructor]] void at_exit() { ledger.set_finished(true); }

}  // namespace

const char* environment(const char* name) { return segment::environment(name); }

std::uint32_t number_in_environment(const char* name) {
  return std::strtoul(environment(name), nullptr, 10);
}

bool Ledger::open(const char* agent, const char* fallback_job) {
  const Exclusive exclusive{mutex_};
  if (state_ != State::kUnopened) return state_ == State::kOpen;
  state_ = State::kOff;
  if (segment::is_disabled()) return false;

  segment::Header first{};
  segment::Identity& identity = first.identity;
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  identity.started_unix_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  segment::set_text(identity.program, program_invocation_short_name);
  segment::set_text(identity.library, agent);
  if (!segment::name_job_from_environment(identity)) segment::set_text(identity.job, fallback_job);
  const int file = identity.job[0] == '\0' ? -1 : writer_.create(first, kSize);
  if (file < 0) return false;
  header().magic = segment::gpu::kMagic;

  const char* socket = environment("WEFT_NODE_SOCKET");
  handover_.open(file, *socket != '\0' ? socket : segment::kDefaultSocket);
  handover_.maintain();
  ::pthread_atfork([] { ::pthread_mutex_lock(&ledger.mutex_); },
                   [] { ::pthread_mutex_unlock(&ledger.mutex_); }, forget_in_child);
  state_ = State::kOpen;
  return true;
}

/// A data loader's workers must neither keep the rank alive nor finish for it.
void Ledger::forget_in_child() {
  ledger.state_ = State::kOff;
  ledger.handover_.close();
  ::pthread_mutex_unlock(&ledger.mutex_);
}

void Ledger::keep_in_touch() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  if (last_touch_.load(std::memory_order_relaxed) == now.tv_sec) [[likely]] {
    return;
  }
  last_touch_.store(now.tv_sec, std::memory_order_relaxed);
  if (::pthread_mutex_trylock(&mutex_) != 0) return;
  const int programs_errno = errno;
  handover_.maintain();
  errno = programs_errno;
  ::pthread_mutex_unlock(&mutex_);
}

void Ledger::set_finished(bool finished) {
  const Exclusive exclusive{mutex_};
  if (state_ != State::kOpen) return;
  segment::store<std::uint32_t>(header().finished, finished ? 1 : 0);
  handover_.maintain();
}

}  // namespace weft::gpu_agent
