#include "wire/spool.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <random>
#include <set>

#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/log.h"
#include "wire/codec.h"

namespace weft::wire {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMostHeldBytes = std::uint64_t{64} << 20;

std::optional<std::int64_t> leading_number(std::string_view text) {
  std::int64_t number = 0;
  const bool found = std::from_chars(text.begin(), text.end(), number).ec == std::errc{};
  return found ? std::optional{number} : std::nullopt;
}

std::string sender_in(const std::string& name) {
  const auto first = name.find('-') + 1;
  return name.substr(first, name.find('-', first) - first);
}

std::optional<Milliseconds> read_correction(const fs::path& file) try {
  const auto number = leading_number(read_file(file));
  const bool sane = number && *number > -unix_ms(kLatestTime) && *number < unix_ms(kLatestTime);
  return sane ? std::optional{Milliseconds{*number}} : std::nullopt;
} catch (const std::system_error&) {
  return std::nullopt;
}

/// A program that was killed while writing leaves one. A young one may be a neighbour's.
bool is_abandoned_draft(const fs::directory_entry& entry) {
  std::error_code gone;
  return entry.path().extension().string().starts_with(".draft-") &&
         entry.last_write_time(gone) < fs::file_time_type::clock::now() - std::chrono::minutes{1};
}

}  // namespace

std::string new_sender_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

std::uint64_t spool_limit() {
  const char* setting = std::getenv("WEFT_SPOOL_LIMIT");
  const std::string_view text = setting == nullptr ? "" : setting;
  if (text.empty()) return kDefaultSpoolBytes;
  std::uint16_t count = 0;
  const char* unit = std::from_chars(text.begin(), text.end(), count).ptr;
  const auto power = unit + 1 == text.end() ? std::string_view{"KMGT"}.find(*unit) : text.npos;
  if (count == 0 || power == std::string_view::npos) {
    throw Failure(fmt::format("WEFT_SPOOL_LIMIT is '{}'", text),
                  "give it a number up to 65535 and K, M, G or T, such as 200M");
  }
  return std::uint64_t{count} << (10 * (power + 1));
}

Spool::Spool(fs::path directory, std::uint64_t limit_bytes)
    : directory_(std::move(directory)), limit_bytes_(limit_bytes), sender_(new_sender_id()) {
  try {
    fs::create_directories(directory_);
    if (::access(directory_.c_str(), W_OK) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
    take_over_directory();
  } catch (const std::system_error& error) {
    throw Failure(
        fmt::format("cannot spool in {}: {}", directory_.string(), error.code().message()),
        "choose a state directory that this user can write");
  }
}

void Spool::take_over_directory() {
  std::error_code gone;
  std::set<std::string> senders;
  std::vector<fs::path> clock_files;
  for (const auto& entry : fs::directory_iterator{directory_}) {
    const fs::path& path = entry.path();
    if (path.extension() == ".clock") clock_files.push_back(path);
    if (is_abandoned_draft(entry)) fs::remove(path, gone);
    const auto size = entry.file_size(gone);
    if (gone || path.extension() != ".batch") continue;
    sizes_.emplace(path.filename(), size);
    bytes_ += size;
    senders.insert(sender_in(path.filename()));
  }
  for (const fs::path& path : clock_files) {
    if (!senders.contains(path.stem())) {
      fs::remove(path, gone);
    } else if (const auto correction = read_correction(path)) {
      corrections_[path.stem()] = *correction;
    }
  }
}

std::string Spool::seal(std::vector<Record> records) {
  return encode({sender_, ++sequence_, std::move(records)});
}

std::string Spool::next_name() const {
  return fmt::format("{:015}-{}-{:012}.batch", unix_ms(now()), sender_, sequence_);
}

std::string Spool::keep(const std::string& batch) {
  std::string name = next_name();
  // Not synced: a batch survives a crash of any program, and a power cut costs the last seconds.
  write_private_file(directory_ / name, batch, Durability::kCached);
  add(name, batch.size());
  return name;
}

std::string Spool::hold(std::string batch) {
  std::string name = next_name();
  const std::uint64_t size = batch.size();
  held_bytes_ += size;
  held_.emplace(name, std::move(batch));
  add(name, size);
  while (held_bytes_ > kMostHeldBytes && held_.size() > 1) {
    drop(std::string{held_.begin()->first}, kMostHeldBytes);
  }
  return name;
}

void Spool::write_held() {
  while (!held_.empty()) {
    const auto& [name, batch] = *held_.begin();
    write_private_file(directory_ / name, batch, Durability::kCached);
    held_bytes_ -= batch.size();
    held_.erase(held_.begin());
  }
}

void Spool::add(const std::string& name, std::uint64_t size) {
  sizes_.emplace(name, size);
  bytes_ += size;
  while (bytes_ > limit_bytes_ && sizes_.size() > 1) drop(*oldest(), limit_bytes_);
}

void Spool::drop(const std::string& name, std::uint64_t limit) {
  remove(name);
  if (std::has_single_bit(++dropped_)) {
    log::warning("the spool {} is over its limit of {} bytes; oldest batches dropped so far: {}",
                 directory_.string(), limit, dropped_);
  }
}

std::optional<std::string> Spool::oldest(const std::string& after) const {
  const auto found = sizes_.upper_bound(after);
  return found == sizes_.end() ? std::nullopt : std::optional{found->first};
}

Milliseconds Spool::longest_wait() const {
  const auto written = leading_number(oldest().value_or(""));
  return written && *written >= 0 ? std::max(now() - from_unix_ms(*written), Milliseconds{})
                                  : Milliseconds{};
}

std::optional<std::string> Spool::read(const std::string& name) const try {
  const auto held = held_.find(name);
  return held == held_.end() ? read_file(directory_ / name) : held->second;
} catch (const std::system_error& error) {
  if (error.code() != std::errc::no_such_file_or_directory) log::warning("{}", error.what());
  return std::nullopt;
}

void Spool::remove(const std::string& name) {
  std::error_code already_gone;
  fs::remove(directory_ / name, already_gone);
  pass_over(name);
}

void Spool::pass_over(const std::string& name) {
  if (const auto entry = held_.extract(name)) held_bytes_ -= entry.mapped().size();
  if (const auto entry = sizes_.extract(name)) bytes_ -= entry.mapped();
}

void Spool::set_correction(Milliseconds correction) try {
  corrections_[sender_] = correction;
  write_private_file(directory_ / (sender_ + ".clock"), fmt::format("{}\n", correction.count()),
                     Durability::kCached);
} catch (const std::system_error& error) {
  log::debug("{}; the next run will use its own correction", error.what());
}

Milliseconds Spool::correction_for(const std::string& name) const {
  for (const std::string& sender : {sender_in(name), sender_}) {
    if (const auto found = corrections_.find(sender); found != corrections_.end()) {
      return found->second;
    }
  }
  return {};
}

}  // namespace weft::wire
