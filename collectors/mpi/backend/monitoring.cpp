#include "collectors/mpi/backend/monitoring.h"

#include <cstdio>
#include <utility>

#include "collectors/mpi/backend/environment.h"
#include "collectors/mpi/backend/ledger.h"

namespace weft::mpi {
namespace {

constexpr const char* kLevel = "OMPI_MCA_pml_monitoring_enable";
constexpr const char* kLayers = "OMPI_MCA_pml";

bool open_named(std::string_view name, Variable& variable) {
  for (int index = 0; index < Variable::count(); ++index) {
    const auto found = Variable::describe(index);
    if (found && found->name() == name) return (variable = *found).open();
  }
  return false;
}

}  // namespace

void Monitoring::before_init() {
  // At level 2 the variables leave collectives out, so a user who chose that keeps the model.
  const std::string_view level = environment(kLevel);
  is_wanted_ = std::string_view{environment("WEFT_MEASURE_COLLECTIVES")} == "1" &&
               std::string_view{real.version}.starts_with("Open MPI v5.") &&
               (level.empty() || level == "1");
  if (!is_wanted_) return;
  has_set_level_ = ::setenv(kLevel, "1", 0) == 0 && level.empty();

  // A list of layers that does not name the monitoring switches it off.
  const char* layers = environment(kLayers);
  if (*layers == '\0' || *layers == '^' || std::strstr(layers, "monitoring") != nullptr) return;
  std::array<char, 256> longer{};
  std::snprintf(longer.data(), longer.size(), "%s,monitoring", layers);
  former_pml_ = ::strdup(layers);
  if (former_pml_ != nullptr) ::setenv(kLayers, longer.data(), 1);
}

void Monitoring::after_init() {
  if (has_set_level_) ::unsetenv(kLevel);
  if (former_pml_ != nullptr) ::setenv(kLayers, former_pml_, 1);
  std::free(former_pml_);
  former_pml_ = nullptr;
}

bool Monitoring::open(WorldRank own_rank, std::uint32_t world_size) {
  if (!is_wanted_ || !open_named("pml_monitoring_messages_size", bytes_)) return false;
  own_rank_ = own_rank;
  if (open_named("pml_monitoring_messages_count", messages_)) {
    if (bytes_.size() == int(world_size) && messages_.size() == int(world_size) &&
        counts_a_message()) {
      explained_ = static_cast<segment::Tally*>(std::calloc(world_size, sizeof(segment::Tally)));
    }
    if (explained_ == nullptr) messages_.close();
  }
  if (explained_ == nullptr) {
    bytes_.close();
    return false;
  }
  world_size_ = world_size;
  catch_up(bytes_, &segment::Tally::bytes, false);
  catch_up(messages_, &segment::Tally::count, false);
  return true;
}

/// The variables exist, and stay at 0, if a configuration file leaves the monitoring layer out.
bool Monitoring::counts_a_message() {
  const auto sent = [&] { return bytes_.read() ? bytes_.element(int(own_rank_)) : 0; };
  const double before = sent();
  const char out = 0;
  char in = 0;
  real.Sendrecv(&out, 1, MPI_CHAR, 0, 0, &in, 1, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  return sent() > before;
}

void Monitoring::sample() {
  if (world_size_ == 0) return;
  catch_up(bytes_, &segment::Tally::bytes, true);
  catch_up(messages_, &segment::Tally::count, true);
}

void Monitoring::catch_up(Variable& variable, std::uint64_t segment::Tally::* field, bool enter) {
  // The library counts a send as it begins, and it is explained only as it returns.
  if (!variable.read() || ledger.is_in_progress(Function::Send, Function::Issend) ||
      ledger.is_in_progress(Function::Sendrecv, Function::Isendrecv_replace)) {
    return;
  }
  for (WorldRank peer = 0; peer < world_size_; ++peer) {
    const auto counted = static_cast<std::uint64_t>(variable.element(int(peer)));
    if (counted == 0 || peer == own_rank_) continue;
    const Exclusive lock;
    std::uint64_t& explained = explained_[peer].*field;
    if (counted <= explained) continue;
    segment::Tally more{};
    more.*field = counted - std::exchange(explained, counted);
    if (enter) ledger.add_traffic(lock, peer, Channel::kCollective, more.bytes, more.count);
  }
}

void Monitoring::close() {
  if (world_size_ == 0) return;
  world_size_ = 0;
  bytes_.close();
  messages_.close();
}

}  // namespace weft::mpi
