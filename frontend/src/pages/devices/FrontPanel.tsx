import type { Incident } from "../../api/types";
import { useSweeps } from "../../api/useLive";
import { bandOf } from "../../domain/bands";
import { reverse, type Fabric } from "../../domain/fabric";
import { formatPercent } from "../../domain/format";
import { incidentsAt } from "../../domain/incidents";
import type { LiveLoad, Metric } from "../../domain/liveLoad";
import { Icon } from "../../ui/Icon";
import { Link } from "../../ui/Link";
import "./FrontPanel.css";

interface Props {
  fabric: Fabric;
  live: LiveLoad;
  node: number;
  metric: Metric;
  incidents: Incident[];
}

const PORTS_PER_BANK = 48;

/** A switch's ports as its front has them: odd above even. */
export function FrontPanel(props: Props) {
  useSweeps(props.live);
  const count = props.fabric.node(props.node).port_count;
  const banks = Math.ceil(count / PORTS_PER_BANK);
  const size = 2 * Math.ceil(count / banks / 2);
  return (
    <div className="front-panel" role="group" aria-label="Ports">
      {Array.from({ length: banks }, (_, bank) => (
        <ol key={bank}>
          {Array.from({ length: Math.min(size, count - bank * size) }, (_, index) => (
            <li key={index}>
              <Socket {...props} port={bank * size + index + 1} />
            </li>
          ))}
        </ol>
      ))}
    </div>
  );
}

function Socket({ fabric, live, node, metric, incidents, port }: Props & { port: number }) {
  const id = { guid: fabric.node(node).guid, port };
  const direction = fabric.directionFrom(id);
  const faults = incidentsAt(id, incidents).map(({ message }) => message);
  if (direction === undefined && faults.length === 0) {
    return (
      <span className="socket" data-up={false} title={`Port ${port}: no link`}>
        {port}
      </span>
    );
  }
  const values = live.loadOn(fabric)[metric];
  const [out, back] =
    direction === undefined ? [] : [values[direction], values[reverse(direction)]];
  const state =
    direction === undefined
      ? "down"
      : `to ${fabric.senderName(reverse(direction))}, ${formatPercent(out)} out, ${formatPercent(back)} in`;
  const title = [`Port ${port}: ${state}`, ...faults].join("\n");
  return (
    <Link
      className="socket"
      to={{ page: "link", link: id }}
      title={title}
      aria-label={title}
      data-up={direction !== undefined}
      data-faulty={faults.length > 0}
    >
      {port}
      {faults.length > 0 && <Icon name="warning" />}
      {direction !== undefined &&
        [out, back]
          .map(bandOf)
          .map((band, lane) => (
            <i
              key={lane}
              className="live"
              data-band={band}
              style={band < 0 ? undefined : { background: `var(--${metric}-${band})` }}
            />
          ))}
    </Link>
  );
}
