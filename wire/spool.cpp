#include "wire/spool.h"

#include <bit>
#include <cerrno>
#include <random>

#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/log.h"
#include "wire/codec.h"

namespace weft::wire {

namespace fs = std::filesystem;

std::string new_sender_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

Spool::Spool(fs::path directory, std::uint64_t limit_bytes)
    : directory_(std::move(directory)), limit_bytes_(limit_bytes), sender_(new_sender_id()) {
  try {
    fs::create_directories(directory_);
    if (::access(directory_.c_str(), W_OK) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
    for (const auto& entry : fs::directory_iterator{directory_}) {
      std::error_code gone;
      const auto size = entry.file_size(gone);
      if (gone || entry.path().extension() != ".batch") continue;
      sizes_.emplace(entry.path().filename(), size);
      bytes_ += size;
    }
  } catch (const std::system_error& error) {
    throw Failure(
        fmt::format("cannot spool in {}: {}", directory_.string(), error.code().message()),
        "choose a state directory that this user can write");
  }
}

std::string Spool::seal(std::vector<Record> records) {
  return encode({sender_, ++sequence_, std::move(records)});
}

std::string Spool::keep(const std::string& batch) {
  std::string name = fmt::format("{:015}-{}-{:012}.batch", unix_ms(now()), sender_, sequence_);
  // Not synced: a batch survives a crash of any program, and a power cut costs the last seconds.
  write_private_file(directory_ / name, batch, Durability::kCached);
  sizes_.emplace(name, batch.size());
  bytes_ += batch.size();
  drop_overflow();
  return name;
}

void Spool::drop_overflow() {
  while (bytes_ > limit_bytes_ && sizes_.size() > 1) {
    remove(*oldest());
    if (std::has_single_bit(++dropped_)) {
      log::warning("the spool {} is over its limit of {} bytes; oldest batches dropped so far: {}",
                   directory_.string(), limit_bytes_, dropped_);
    }
  }
}

std::optional<std::string> Spool::oldest() const {
  if (sizes_.empty()) return std::nullopt;
  return sizes_.begin()->first;
}

std::optional<std::string> Spool::read(const std::string& name) const try {
  return read_file(directory_ / name);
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
  if (const auto entry = sizes_.extract(name)) bytes_ -= entry.mapped();
}

}  // namespace weft::wire
