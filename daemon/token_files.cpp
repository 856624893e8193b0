#include "daemon/token_files.h"

#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/log.h"

namespace weft::daemon {
namespace {

std::string load_token(const std::filesystem::path& file) {
  constexpr std::size_t kShortest = 16;
  if (!std::filesystem::exists(file)) {
    write_private_file(file, web::make_token() + '\n', Durability::kOnDisk);
  }
  std::string token = read_file(file);
  token.erase(token.find_last_not_of(" \t\r\n") + 1);
  if (token.size() < kShortest) {
    throw Failure(fmt::format("{} holds fewer than {} characters", file.string(), kShortest),
                  "delete it, and weftd writes a new one");
  }
  return token;
}

}  // namespace

web::Tokens load_tokens(const std::filesystem::path& state_directory) {
  web::Tokens tokens{load_token(state_directory / "admin.token"),
                     load_token(state_directory / "viewer.token"),
                     load_token(state_directory / "ingest.token")};
  if (tokens.admin == tokens.ingest || tokens.admin == tokens.viewer ||
      tokens.viewer == tokens.ingest) {
    throw Failure(fmt::format("two of the tokens in {} are the same", state_directory.string()),
                  "delete one, and weftd writes a new one");
  }
  return tokens;
}

}  // namespace weft::daemon
