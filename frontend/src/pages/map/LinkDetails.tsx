import type { PortId } from "../../api/types";
import { chooseLink, useView } from "../../app/useView";
import { reverse, type Direction, type Fabric } from "../../domain/fabric";
import { formatLinkSpeed } from "../../domain/format";
import { Badge } from "../../ui/Badge";
import { Icon } from "../../ui/Icon";
import { Link } from "../../ui/Link";
import { Notice } from "../../ui/Notice";
import { DirectionPane } from "./DirectionPane";
import { Drawer } from "./Drawer";
import { LinkIncidents } from "./LinkIncidents";

const close = () => chooseLink(null);

function LinkEnd({ fabric, direction }: { fabric: Fabric; direction: Direction }) {
  const { guid, port } = fabric.port(direction);
  return (
    <span className="truncated" title={`${fabric.node(fabric.sender(direction)).name}\n${guid}`}>
      {fabric.senderName(direction)} <span className="muted">port {port}</span>
    </span>
  );
}

interface Props {
  fabric: Fabric;
  port: PortId;
  imported: boolean;
}

export function LinkDetails({ fabric, port, imported }: Props) {
  const { at } = useView();
  const incidents = <LinkIncidents fabric={fabric.name} port={port} at={at} />;
  const page = (
    <Link className="button small" to={{ page: "link", link: port }}>
      Open the link
    </Link>
  );
  const direction = fabric.directionFrom(port);
  if (direction === undefined) {
    return (
      <Drawer
        label="Link"
        heading={
          <h2>
            {port.guid} port {port.port}
          </h2>
        }
        banner={incidents}
        tools={page}
        onClose={close}
      >
        <Notice title="No link is up on this port">
          <p>It has gone down, or it is not part of “{fabric.name}”.</p>
        </Notice>
      </Drawer>
    );
  }
  const heading = (
    <>
      <h2>
        <LinkEnd fabric={fabric} direction={direction} />
        <Icon name="both" label="and" />
        <LinkEnd fabric={fabric} direction={reverse(direction)} />
      </h2>
      <Badge>{formatLinkSpeed(fabric.link(direction))}</Badge>
    </>
  );
  return (
    <Drawer
      label="Link"
      heading={heading}
      banner={incidents}
      tools={page}
      isBrief={imported}
      onClose={close}
    >
      {[direction, reverse(direction)].map((way) => (
        <DirectionPane key={way} fabric={fabric} direction={way} imported={imported} />
      ))}
    </Drawer>
  );
}
