#include <gmock/gmock.h>

#include "formats/format_error.h"
#include "formats/jobs/listing.h"

namespace weft::formats {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kHeader = "JobID|JobName|State|Start|End|NodeList\n";
const std::string kRest = "|FAILED|1700000000|1700000060|n[1-2]\n";

ListedJob only_job(const std::string& text) {
  EXPECT_TRUE(holds_jobs(text));
  const JobListing listing = read_jobs(text);
  EXPECT_THAT(listing.warnings, IsEmpty());
  EXPECT_EQ(listing.jobs.size(), 1);
  return listing.jobs.at(0);
}

auto refuses(const std::string& cause) {
  return testing::ThrowsMessage<FormatError>(HasSubstr(cause));
}

TEST(JobTable, KeepsDelimitersAndLineBreaksInNames) {
  EXPECT_EQ(only_job(kHeader + "1|a|b||c" + kRest).name, "a|b||c");
  EXPECT_EQ(only_job(kHeader + "1|a\n\nb" + kRest).name, "a\n\nb");
  EXPECT_EQ(only_job(kHeader + "1|\"a\" b" + kRest).name, "\"a\" b");
}

TEST(JobTable, ReadsTerminalLogsAndSpreadsheets) {
  EXPECT_EQ(
      only_job("$ sacct -P -o JobID,State,Start,End,NodeList\r\n" + kHeader + "1|a" + kRest).id,
      "1");
  const ListedJob job = only_job(
      "JobID,JobName,State,Start,Elapsed,NodeList\n"
      "5_2,\"a,\"\"b\"\"\",CANCELLED by 7,2023-11-14T22:13:20Z,1-00:00:01,\"n[1,3]\"\n");
  EXPECT_EQ(job.name, "a,\"b\"");
  EXPECT_EQ(job.state, "cancelled");
  EXPECT_EQ(job.end, from_unix_ms(1700086401000));
  EXPECT_THAT(job.hosts, ElementsAre("n1", "n3"));
}

TEST(JobTable, ReadsAlignedColumns) {
  const ListedJob job = only_job(
      "JobID     JobName      State      Start        End   NodeList\n"
      "------ ---------- ---------- ---------- ---------- ----------\n"
      "3       two words OUT_OF_ME+ 1700000000 1700000060         n1\n");
  EXPECT_EQ(job.name, "two words");
  EXPECT_EQ(job.state, "out_of_memory");
  EXPECT_EQ(
      only_job(" JOBID NAME ST START_TIME END_TIME NODELIST\n 4 a b R 1700000000 N/A n1\n").name,
      "a b");
}

TEST(JobTable, NamesTheRowsThatItLeavesOut) {
  const JobListing listing = read_jobs(kHeader + "1|cut|FAI\n2|b" + kRest + "x|c" + kRest +
                                       "4|d|FAILED|01/02/2024|Unknown|n1\n5|e|FAILED|0|0|n[1-\n");
  EXPECT_EQ(listing.jobs.size(), 1);
  EXPECT_THAT(listing.warnings,
              ElementsAre(HasSubstr("line 2: the row has 3"), HasSubstr("line 4: 'x' is not a job"),
                          HasSubstr("line 5: '01/02/2024' is not a time"), HasSubstr("line 6")));
}

TEST(JobTable, IsRefusedWithoutItsHeaderOrTimes) {
  EXPECT_THAT([] { read_jobs("1|a|FAILED|2026-01-01T00:00:00\n"); }, refuses("no header"));
  EXPECT_THAT([] { read_jobs("JobID|State\n1|FAILED\n"); }, refuses("no Start column"));
}

TEST(JobRecords, AreNotMisledByUsersWords) {
  const ListedJob job = only_job(
      "JobId=61 HetJobId=60 HetJobOffset=1 JobName=a JobState=FAILED b\n"
      "   UserId=ada(1001) GroupId=lab(5)\n   JobState=RUNNING Restarts=2\n"
      "   StartTime=1700000000 EndTime=Unknown\n   ReqNodeList=x NodeList=n1\n"
      "   Command=run NodeList=y\n");
  EXPECT_EQ(job.name, "a JobState=FAILED b");
  EXPECT_EQ(job.state, "running");
  EXPECT_EQ(job.alias, "60+1");
  EXPECT_EQ(job.uid, 1001);
  EXPECT_EQ(job.restarts, 2);
  EXPECT_THAT(job.hosts, ElementsAre("n1"));
}

TEST(JobJson, ReadsOldAndNewShapesAlike) {
  for (
      const std::string fields :
      {R"("job_state": "TIMEOUT", "start_time": 1700000000, "array_job_id": 5, "array_task_id": 0)",
       R"("state": {"current": ["TIMEOUT"]}, "time": {"start": {"set": true, "number": 1700000000}},
           "array": {"job_id": 5, "task_id": {"set": true, "number": 0}},
           "het": {"job_id": 4, "job_offset": {"set": false, "number": 0}})"}) {
    const ListedJob job = only_job(R"({"jobs": [{"job_id": 6, )" + fields + "}]}");
    EXPECT_EQ(job.state, "timeout");
    EXPECT_EQ(job.start, from_unix_ms(1700000000000));
    EXPECT_EQ(job.alias, "5_0");
  }
}

TEST(JobJson, IsRefusedIfCutOrAnError) {
  EXPECT_THAT([] { read_jobs("{\"jobs\": [\n{\"job_id\": 6"); },
              refuses("line 2: the JSON is cut"));
  EXPECT_THAT(
      [] { read_jobs(R"({"meta": {"slurm": {}}, "jobs": [], "errors": [{"error": "down"}]})"); },
      refuses("down"));
}

TEST(Qstat, IsReadThoughItIsNotQuiteJson) {
  const JobListing listing = read_jobs(R"({
    "pbs_version":"20.0.1",
    "Jobs":{
        "12[].head.lab":{
            "job_state":"B"
        },
        "12[3].head.lab":{
            "Job_Name":007,
            "Job_Owner":"ada@login",
            "job_state":"X",
            "exec_host":"b/0*4+a/0*4+a/1*4",
            "stime":"Fri Feb  3 17:02:23 2023",
            "mtime":"Fri Feb  3 17:03:23 2023",
            "Variable_List":{
                "PS1":"\[\e]0;"x"",
                "LIMIT":inf
            },
            "Exit_status":271,
            "run_count":2
        },
        "13.head.lab":{
            "job_state":"Q",
            "run_count":1
        }
    }
})");
  ASSERT_EQ(listing.jobs.size(), 2);
  const ListedJob& job = listing.jobs[0];
  EXPECT_EQ(std::tie(job.cluster, job.id, job.name, job.user, job.state, job.restarts),
            std::tuple("head", "12[3].head.lab", "007", "ada", "cancelled", 1));
  EXPECT_THAT(job.hosts, ElementsAre("a", "b"));
  EXPECT_EQ(job.end.value() - job.start.value(), std::chrono::minutes{1});
  EXPECT_EQ(listing.jobs[1].state, "pending");
  EXPECT_EQ(listing.jobs[1].restarts, 1);
}

}  // namespace
}  // namespace weft::formats
