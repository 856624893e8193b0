#include "web/user_routes.h"

#include <gmock/gmock.h>

#include "model/job_veil.h"
#include "runtime/failure.h"
#include "web/network.h"
#include "web/secrets.h"

// What happens when somebody adds a route, a field or a kind of event, and does not think of users.

namespace weft::web {
namespace {

using testing::HasSubstr;

const JobKey kOwn{"lab", "1"};
const std::string kOthers = R"({"id":"2","cluster":"lab","attempt":0})";

struct Owners : JobOwners {
  std::optional<Job> find(const JobSelector& selector) override {
    return Job{.key = {"lab", selector.id}, .user = selector.id == kOwn.id ? "ada" : "bob"};
  }
  std::set<JobKey> owned_by(const std::string& /*user*/,
                            const std::set<JobKey>& /*keys*/) override {
    if (down) throw Unavailable("down");
    return {kOwn};
  }
  std::string user_with(std::uint32_t /*uid*/) override { return ""; }

  bool down = false;
};

class UserRoutes : public testing::Test {
 protected:
  Response ask(const char* path, const Response& response, Fields fields = {}) {
    const Route route{"GET", kApiPrefix + path, Permission::kRead,
                      [&](auto&&...) { return response; }};
    return answer_user(route, {}, std::move(fields), {.user = "ada"}, owners);
  }
  std::string seen(const char* path, const std::string& body, Fields fields = {}) {
    return ask(path, {.body = body}, std::move(fields)).body;
  }

  Owners owners;
};

TEST_F(UserRoutes, ANewRouteOrFilterIsClosed) {
  EXPECT_THROW(seen("/novelty", "{}"), HttpError);
  EXPECT_THROW(seen("/episodes", "{}", {{"account", "physics"}}), HttpError);
}

TEST_F(UserRoutes, NewTextIsBlankAndANewFieldOfAnothersJobIsNull) {
  EXPECT_EQ(seen("/episodes", R"({"name":"leaf1","story":"job 2 did it","ids":["2"],"n":5})"),
            R"({"name":"leaf1","story":"","ids":[""],"n":5})"
            "\n");
  EXPECT_EQ(
      seen("/episodes", R"({"a":{"id":"2","cluster":"lab","attempt":3,"uid":7,"share":0.5}})"),
      R"({"a":{"id":"another job","cluster":"","attempt":0,"uid":null,"share":0.5}})"
      "\n");
}

TEST_F(UserRoutes, ANewKindOfEventHasNoMessage) {
  EXPECT_THAT(seen("/events", R"({"kind":"link_down","message":"n1"})"), HasSubstr("n1"));
  EXPECT_THAT(seen("/events", R"({"kind":"job_slow","message":"2"})"),
              HasSubstr(R"("message":"")"));
}

TEST_F(UserRoutes, AReplyThatWasNotMeantToNameOthersIsWithheld) {
  EXPECT_THROW(seen("/labels", kOthers), std::logic_error);
  EXPECT_THROW(seen("/jobs", kOthers), std::logic_error);
  EXPECT_THROW(seen("/jobs/{id}/report", kOthers, {{"id", "1"}}), std::logic_error);

  struct Telling : Stream {
    std::shared_ptr<const std::string> next() override {
      return std::make_shared<std::string>(kOthers);
    }
  };
  EXPECT_THROW(ask("/live", {.stream = std::make_shared<Telling>()}).stream->next(),
               std::logic_error);
}

TEST_F(UserRoutes, WithoutTheDatabaseEveryJobIsAnothers) {
  const std::string own = R"({"id":"1","cluster":"lab","attempt":0})";
  EXPECT_EQ(seen("/episodes", own), own + '\n');
  owners.down = true;
  EXPECT_THAT(seen("/episodes", own), HasSubstr("another job"));
}

TEST(JobVeil, StandInsAreWordedAndKeptApart) {
  JobVeil veil{{}};
  EXPECT_EQ(veil.cover({"a", "7"}), veil.cover({"a", "7"}));
  EXPECT_NE(veil.cover({"a", "7"}), veil.cover({"b", "7"}));
  EXPECT_EQ(name_jobs({"7", "8"}), "jobs 7 and 8");
  EXPECT_EQ(name_jobs({"another job", "7", "another job"}), "job 7 and 2 other jobs");
  EXPECT_EQ(name_jobs({"another job (60%)", "7 (9%)"}), "another job (60%) and job 7 (9%)");
}

TEST(Network, KeepsTheFamiliesApart) {
  const std::vector networks{Network::parse("10.1.2.0/23").value(),
                             Network::parse("fd00::/8").value()};
  for (const char* inside : {"10.1.3.255", "::ffff:10.1.2.0", "fdff::1"})
    EXPECT_TRUE(is_within(inside, networks)) << inside;
  for (const char* outside : {"10.1.4.0", "::10.1.2.0", "fe00::1", ""})
    EXPECT_FALSE(is_within(outside, networks)) << outside;
  for (const char* bad : {"10.1.2.0/", "10.1.2.0/-1", "::/129", "proxy"})
    EXPECT_FALSE(Network::parse(bad)) << bad;
}

TEST(Secrets, AreStruckFromText) {
  const std::string secret = make_secret();
  EXPECT_EQ(without_secrets("/" + secret + " 0xbeef " + secret), "/[secret] 0xbeef [secret]");
}

}  // namespace
}  // namespace weft::web
