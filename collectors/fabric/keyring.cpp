#include "collectors/fabric/keyring.h"

#include <algorithm>
#include <map>
#include <utility>

#include "formats/scanner.h"
#include "formats/text_file.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/log.h"

namespace weft::fabric {
namespace {

using formats::Scanner;
using std::filesystem::path;

/// Each wrong guess costs a timeout, and the device counts it as a violation.
constexpr std::size_t kMostGuesses = 32;

/// `read` takes a line and says whether it made sense. No message quotes a line: it may hold a key.
void read_lines(const path& file, const char* form, const std::function<bool(Scanner&)>& read) {
  std::string text;
  try {
    text = read_file(file);
  } catch (const std::system_error& error) {
    throw Failure(error.what(), "check the name, and that this user may read it");
  }
  formats::for_each_line(text, [&](std::string_view line, std::size_t number) {
    Scanner scanner{line};
    if (scanner.rest().empty() || scanner.take("#")) return;
    if (read(scanner) && scanner.rest().empty()) return;
    throw Failure(fmt::format("line {} of {} makes no sense", number, file.string()),
                  fmt::format("it should hold {}", form));
  });
}

std::optional<PortId> read_port(Scanner& line) {
  const auto guid = line.hex<std::uint64_t>();
  const auto number = line.take(":") ? line.number<PortNumber>() : std::nullopt;
  if (!guid || !number) return std::nullopt;
  return PortId{{*guid}, *number};
}

path neighbours_file(const KeyFiles& files) {
  return files.guid2mkey.empty() ? path{} : files.guid2mkey.parent_path() / "neighbors";
}

}  // namespace

Keyring::Keyring(KeyFiles files) : files_(std::move(files)), versions_(versions()) {
  if (!files_.shared.empty()) {
    std::optional<std::uint64_t> key;
    read_lines(files_.shared, "the file's only key, such as 0x1234abcd", [&](Scanner& line) {
      return !std::exchange(key, line.literal<std::uint64_t>()) && key;
    });
    if (!key) throw Failure(files_.shared.string() + " is empty", "write the M_Key into it");
    shared_ = *key;
  }
  if (files_.guid2mkey.empty()) return;
  read_lines(files_.guid2mkey, "a port's GUID and its key", [&](Scanner& line) {
    const auto guid = line.hex<std::uint64_t>();
    const auto key = line.hex<std::uint64_t>();
    if (guid && key && *key != 0) own_[{*guid}] = *key;
    return guid && key;
  });
  if (std::error_code ignored; std::filesystem::exists(neighbours_file(files_), ignored)) {
    read_lines(neighbours_file(files_), "GUID:PORT twice", [&](Scanner& line) {
      const auto near = read_port(line);
      const auto far = read_port(line);
      if (near && far) neighbours_[*near] = far->guid;
      return near && far;
    });
  }
  choose_guesses();
}

void Keyring::choose_guesses() {
  std::map<std::uint64_t, std::vector<Guid>> holders{{shared_, {Guid{}}}};
  for (const auto& [guid, key] : own_) holders[key].push_back(guid);
  if (holders.size() > kMostGuesses) {
    if (!neighbours_.empty()) return;
    throw Failure(fmt::format("{} has too many keys to try each on every new device",
                              files_.guid2mkey.string()),
                  "put OpenSM's file `neighbors` beside it");
  }
  guesses_.clear();
  for (const auto& [key, guids] : holders) guesses_.push_back(guids.front());
  std::ranges::sort(guesses_, std::greater{}, [&](Guid guid) {
    return std::pair{holders[key_of(guid)].size(), key_of(guid) != 0};
  });
}

std::vector<std::filesystem::file_time_type> Keyring::versions() const {
  std::vector<std::filesystem::file_time_type> times;
  for (const path& file : {files_.shared, files_.guid2mkey, neighbours_file(files_)}) {
    std::error_code ignored;
    if (!file.empty()) times.push_back(std::filesystem::last_write_time(file, ignored));
  }
  return times;
}

void Keyring::refresh() {
  if (std::exchange(versions_, versions()) == versions_) return;
  try {
    *this = Keyring{files_};
  } catch (const Failure& failure) {
    log::warning("keeping the old keys: {}", failure.what());
  }
}

std::uint64_t Keyring::key_of(Guid port_guid) const {
  const auto found = own_.find(port_guid);
  return found == own_.end() ? shared_ : found->second;
}

std::optional<Guid> Keyring::neighbour_of(PortId port) const {
  const auto found = neighbours_.find(port);
  return found == neighbours_.end() ? std::nullopt : std::optional{found->second};
}

}  // namespace weft::fabric
