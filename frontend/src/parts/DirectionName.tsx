import { reverse, type Direction, type Fabric } from "../domain/fabric";
import { Icon } from "../ui/Icon";
import "./DirectionName.css";

/** `sender → receiver`, on two lines where one is too short. */
export function DirectionName({ fabric, direction }: { fabric: Fabric; direction: Direction }) {
  const [from, to] = [fabric.senderName(direction), fabric.senderName(reverse(direction))];
  const title = `${from} port ${fabric.port(direction).port} to ${to} port ${fabric.port(reverse(direction)).port}`;
  return (
    <span className="direction-name" title={title}>
      <span className="truncated">{from}</span>
      <span className="line">
        <Icon name="arrow" label="to" />
        <span className="truncated">{to}</span>
      </span>
    </span>
  );
}
