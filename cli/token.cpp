#include <fmt/core.h>

#include "cli/api.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "cli/times.h"
#include "model/time.h"
#include "runtime/files.h"

namespace weft::cli {
namespace {

std::string describe_expiry(const Json& expires, double now) {
  if (expires.is_null()) return "never";
  return local_time(expires.number()) + (expires.number() <= now ? " (expired)" : "");
}

int list_tokens(const Call& call) {
  Api api{call.server};
  const Json reply = api.get("/tokens");
  if (call.json) {
    print_json(reply);
  } else if (call.csv) {
    print_csv(reply["tokens"]);
  } else {
    Table table{{"NAME", "ROLE", "USER", "MADE", "EXPIRES"}};
    for (const Json& token : reply["tokens"].items()) {
      const std::string name = token["name"].text();
      table.add({name, token["role"].text(), token["user"].text_or("-"),
                 token["file"].flag()
                     ? fmt::format("by weftd, as {}.token", name)
                     : local_time(token["created"].number()) + " by " + token["created_by"].text(),
                 describe_expiry(token["expires"], api.now())});
    }
    table.print();
  }
  return kFine;
}

int create_token(const Call& call) {
  if (call.has("--user") != (call.text("--role") == "user")) {
    throw Misuse("--role user needs --user, and no other role takes it");
  }
  Api api{call.server};
  const std::string name = call.text("name");
  Json request =
      Json::object({{"name", name}, {"role", call.text("--role")}, {"user", call.text("--user")}});
  if (call.has("--for")) {
    const Seconds life = parse_duration(call.text("--for")).value();
    request = request.with({{"expires", api.now() + life.count()}});
  }
  const Json token = api.post("/tokens", request);
  if (call.has("--output")) {
    try {
      write_private_file(call.text("--output"), token["token"].text() + '\n', Durability::kOnDisk);
    } catch (const std::system_error&) {
      api.remove("/tokens/" + percent_encoded(name));  // Nobody could ever use it.
      throw;
    }
  }
  if (call.json) {
    print_json(token);
  } else if (!call.has("--output")) {
    print_line(token["token"].text());
  }
  return kFine;
}

int revoke_token(const Call& call) {
  Api api{call.server};
  const std::string name = call.text("name");
  bool in_file = false;
  for (const Json& token : api.get("/tokens")["tokens"].items()) {
    in_file |= token["name"].text() == name && token["file"].flag();
  }
  api.remove("/tokens/" + percent_encoded(name));
  print_line(fmt::format("The token {} is revoked.", name));
  if (in_file)
    print_line(fmt::format("{}.token in weftd's state directory holds a new one.", name));
  return kFine;
}

std::string check_life(const std::string& text) {
  return parse_duration(text) >= std::chrono::seconds{1}
             ? ""
             : "'" + text + "' is not a length of time such as 90d";
}

}  // namespace

Command token_command() {
  const Option name{
      .name = "name", .value = "NAME", .help = "What lists and logs call it", .required = true};
  const Command list{.name = "list",
                     .summary = "List the tokens, which is the default",
                     .run = list_tokens,
                     .takes_fabric = false,
                     .takes_csv = true};
  const Command create{
      .name = "create",
      .summary = "Make a token, and print it this once",
      .examples = {"weft token create grafana --role metrics --output /etc/prometheus/weft.token",
                   "weft token create ada-laptop --role user --user ada --for 90d"},
      .options = {name,
                  {.name = "--role",
                   .value = "ROLE",
                   .help = "What it may do",
                   .required = true,
                   .choices = {"admin", "viewer", "metrics", "ingest", "user"}},
                  {"--user", "USER", "Whose jobs it sees, for the role user"},
                  {.name = "--for",
                   .value = "DURATION",
                   .help = "How long it lasts; by default until it is revoked",
                   .check = check_life},
                  {"--output", "FILE", "Write it to a file that only you can read"}},
      .run = create_token,
      .takes_fabric = false};
  const Command revoke{.name = "revoke",
                       .summary = "Revoke a token, and sign out the browsers that used it",
                       .examples = {"weft token revoke ada-laptop"},
                       .options = {name},
                       .run = revoke_token,
                       .takes_fabric = false,
                       .takes_json = false};
  return {
      .name = "token",
      .summary = "List, make or revoke tokens",
      .details = "It takes an admin's token. weftd keeps only a hash of the tokens that it makes.",
      .examples = {"weft token", create.examples[0], create.examples[1], revoke.examples[0]},
      .run = list_tokens,
      .takes_fabric = false,
      .takes_csv = true,
      .subcommands = {list, create, revoke}};
}

}  // namespace weft::cli
