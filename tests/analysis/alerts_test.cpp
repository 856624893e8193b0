#include <gmock/gmock.h>

#include "analysis/alerts/alert_book.h"
#include "analysis/alerts/alert_ledger.h"
#include "analysis/alerts/subjects.h"
#include "tests/support/samples.h"

namespace weft::analysis {
namespace {

using namespace samples;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using Slowdowns = std::map<std::string, std::optional<double>>;

class AlertBookTest : public testing::Test {
 protected:
  /// What changed, as `+ID` or `-ID ENDING`.
  std::vector<std::string> read(double seconds, const Slowdowns& slowdowns) {
    JobCensus census{at(seconds)};
    for (const auto& [id, slowdown] : slowdowns) {
      census.jobs.push_back({.key = {.id = id}});
      if (slowdown) census.jobs.back().latest = {1s, {.other_job = Seconds{*slowdown}}};
    }
    book.judge(rule, "lab", *job_subjects(rule, census), census.at);
    return changes();
  }

  std::vector<std::string> changes() {
    std::vector<std::string> said;
    for (const Alert& alert : book.take_changes()) {
      const std::string name = alert.job ? alert.job->id : alert.rule;
      said.push_back(alert.ending ? "-" + name + " " + std::string{to_string(*alert.ending)}
                                  : "+" + name);
    }
    return said;
  }

  void fire() {
    read(0, {{"7", 0.9}});
    ASSERT_THAT(read(10, {{"7", 0.6}}), ElementsAre("+7"));
  }

  AlertRule rule{"Slow", AlertScope::kJob, "slowdown", {0.5}, 10s, 20s};
  AlertBook book;
};

TEST_F(AlertBookTest, FiresOnlyAfterAnUnbrokenRun) {
  read(0, {{"7", 0.9}});
  read(9, {{"7", 0.5}});
  EXPECT_THAT(read(10, {{"7", 0.9}}), IsEmpty());
  EXPECT_THAT(read(15, {{"7", std::nullopt}}), IsEmpty());
  EXPECT_THAT(read(20, {{"7", 0.6}}), ElementsAre("+7"));
  EXPECT_EQ(book.open().at(0).message, "Job 7: slowdown is 60%, above 50%");
  EXPECT_EQ(book.open().at(0).worst, 0.9);
}

TEST_F(AlertBookTest, MakesOneIncidentOfAFlappingReading) {
  fire();
  for (int second = 11; second < 100; ++second)
    EXPECT_THAT(read(second, {{"7", second % 10 == 9 ? 0.9 : 0}}), IsEmpty());
  read(100, {{"7", 0}});
  EXPECT_THAT(read(120, {{"7", 0}}), ElementsAre("-7 recovered"));
}

TEST_F(AlertBookTest, TakesUnknownForNeitherGoodNorBad) {
  fire();
  EXPECT_THAT(read(20, {{"7", std::nullopt}, {"8", 0.9}}), IsEmpty());
  book.lose_sight("lab", AlertScope::kJob);
  EXPECT_THAT(read(500, {{"7", std::nullopt}, {"8", 0.9}}), IsEmpty());
  book.expire(1h, at(3609));
  EXPECT_THAT(changes(), IsEmpty());
  book.expire(1h, at(3610));
  EXPECT_THAT(changes(), ElementsAre("-7 no_data"));
}

TEST_F(AlertBookTest, GivesAJobTimeToReappearAfterARestart) {
  fire();
  const Alert stored = book.open().at(0);
  book = {};
  book.adopt(stored, at(100));
  read(101, {});
  EXPECT_THAT(read(150, {}), IsEmpty());
  EXPECT_THAT(read(151, {{"7", 0.9}}), IsEmpty());
  read(152, {});
  EXPECT_THAT(read(172, {}), ElementsAre("-7 gone"));
}

TEST_F(AlertBookTest, KeepsTheWorstWithinItsLimit) {
  rule = {"Idle", AlertScope::kJob, "slowdown", {0.5, false}};
  rule.most_alerts = 2;
  EXPECT_THAT(read(0, {{"1", 0.3}, {"2", 0.4}, {"3", 0.1}, {"4", 0.6}}), ElementsAre("+3", "+1"));
  EXPECT_EQ(book.counts("Idle").omitted, 1U);
}

TEST_F(AlertBookTest, OutlivesANewThresholdButNotANewMetric) {
  fire();
  rule.threshold.value = 0.1;
  book.keep_only({&rule, 1}, at(11));
  EXPECT_THAT(changes(), IsEmpty());
  rule.metric = "mpi_fraction";
  book.keep_only({&rule, 1}, at(12));
  EXPECT_THAT(changes(), ElementsAre("-7 rule_removed"));
}

TEST_F(AlertBookTest, FollowsIncidentsAndASilentCollector) {
  rule = incident_rule(Severity::kWarning);
  const FabricView view{.layout = std::make_shared<const FabricLayout>(two_switches()),
                        .last_sweep = SweepSummary{at(0)}};
  std::vector<Event> open{{.kind = EventKind::kPortErrors, .subject = {kLeft, 1}}};
  const auto look = [&](double seconds) {
    book.judge(rule, "lab", *incident_subjects(rule, view, open, {at(0), at(seconds)}),
               at(seconds));
    return changes();
  };
  EXPECT_THAT(look(1), IsEmpty());
  open[0].severity = Severity::kWarning;
  EXPECT_THAT(look(2), ElementsAre("+port_errors"));
  open[0].severity = Severity::kCritical;
  EXPECT_THAT(look(3), ElementsAre("-port_errors superseded", "+port_errors"));
  EXPECT_THAT(look(59), IsEmpty());
  EXPECT_THAT(look(61), ElementsAre("+sweeps_overdue"));
}

class AlertLedgerTest : public testing::Test {
 protected:
  /// True for each notice of an ending.
  std::vector<bool> deliver(const std::string& receiver, double seconds) {
    std::vector<bool> endings;
    for (const Notice& notice : ledger.due(receiver, 10, at(seconds))) {
      endings.push_back(notice.of_ending);
      ledger.discharge(receiver, notice);
    }
    return endings;
  }

  void store() { ledger.mark_stored(ledger.unstored()); }

  const Alert firing{.id = "a", .rule = "Slow", .job = JobKey{.id = "7"}, .fired = at(0)};
  const Alert ended{.id = "a", .rule = "Slow", .job = firing.job, .fired = at(0), .ended = at(10)};
  AlertLedger ledger{{"near", "far"}, {}};
};

TEST_F(AlertLedgerTest, TellsEachReceiverOnceAcrossARestart) {
  ledger.update({firing}, {}, at(0));
  EXPECT_THAT(deliver("near", 1), IsEmpty());
  store();
  EXPECT_THAT(deliver("near", 1), ElementsAre(false));
  ledger = {{"near", "far"}, {ledger.unstored().at(0).record}};
  EXPECT_THAT(deliver("near", 2), IsEmpty());
  ledger.update({ended}, {}, at(10));
  EXPECT_THAT(deliver("near", 15), ElementsAre(true));
  EXPECT_THAT(deliver("far", 15), ElementsAre(false, true));
  store();
  EXPECT_EQ(ledger.record_of(ended), nullptr);
}

TEST_F(AlertLedgerTest, SaysNothingOfWhatASilenceCoversThroughout) {
  const Triage triage{.silences = {{.during = {at(0), at(20)}, .job = "7"}}};
  ledger.update({firing}, triage, at(0));
  ledger.update({ended}, triage, at(10));
  ledger.update({}, triage, at(30));
  EXPECT_THAT(deliver("near", 30), IsEmpty());
  EXPECT_FALSE(triage.is_silenced(Event{}, at(5)));
}

TEST_F(AlertLedgerTest, CountsWhatItGivesUp) {
  ledger.update({firing}, {}, at(0));
  ledger.update({ended}, {}, at(10));
  ledger.update({}, {}, at(11) + AlertLedger::kLongestDebt);
  EXPECT_EQ(ledger.debt("far").waiting, 0U);
  EXPECT_EQ(ledger.debt("far").given_up, 2U);
}

}  // namespace
}  // namespace weft::analysis
