import { SLOW_POLL_MS } from "../../api/queries";
import { useApi } from "../../api/useApi";
import { countOf } from "../../domain/format";
import { compressHosts } from "../../domain/names";
import { JobLinks } from "../../parts/names";
import { Await, Nothing } from "../../ui/Notice";
import { Card, Facts } from "../../ui/Page";

interface Props {
  title: string;
  fabric: string;
  guid: string;
  port?: number;
  span?: number;
}

const listed = (hosts: string[]) =>
  hosts.length > 0 && `${countOf(hosts.length, "host")}: ${compressHosts(hosts)}`;

/** What maintenance on a switch or a cable would do. */
export function ImpactCard({ title, fabric, guid, port, span }: Props) {
  const answer = useApi(
    "/fabrics/{fabric}/impact",
    { path: { fabric }, query: { guid, port } },
    { every: SLOW_POLL_MS },
  );
  return (
    <Card title={title} span={span}>
      <Await answer={answer} what="the impact">
        {({ cut_off, lose_rail, lose_bandwidth, jobs }) => {
          const facts = {
            "Cut off": listed(cut_off),
            "Lose a rail": listed(lose_rail),
            "Lose bandwidth": listed(lose_bandwidth),
            "Running jobs": jobs.length > 0 && (
              <JobLinks
                jobs={jobs}
                most={20}
                detail={({ effect }) => (
                  <span className="muted">({effect.replaceAll("_", " ")})</span>
                )}
              />
            ),
          };
          return Object.values(facts).some(Boolean) ? (
            <Facts facts={facts} />
          ) : (
            <Nothing>No host and no running job would notice.</Nothing>
          );
        }}
      </Await>
    </Card>
  );
}
