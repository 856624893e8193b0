import { once } from "node:events";
import { createServer, request, type IncomingMessage } from "node:http";
import { connect, type AddressInfo, type Socket } from "node:net";

const PREFIX = "/tools/weft";

/** A reverse proxy that serves `target` under a path prefix, and can be cut. */
export async function startProxy(target: string) {
  const { hostname, port } = new URL(target);
  const sockets = new Set<Socket>();
  let isCut = false;
  const pathOf = ({ url = "" }: IncomingMessage) =>
    url.startsWith(`${PREFIX}/`) ? url.slice(PREFIX.length) : "/outside-the-prefix";

  const server = createServer((incoming, reply) => {
    const { method, headers } = incoming;
    const forwarded = request(
      { hostname, port, method, headers, path: pathOf(incoming) },
      (answer) => answer.pipe(reply.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(forwarded).on("error", () => reply.destroy());
  });
  server.on("upgrade", (incoming: IncomingMessage, socket: Socket) => {
    const upstream = connect(Number(port), hostname).on("error", () => socket.destroy());
    const headers = Object.entries(incoming.headers).map(
      ([name, value]) => `${name}: ${String(value)}\r\n`,
    );
    upstream.write(`GET ${pathOf(incoming)} HTTP/1.1\r\n${headers.join("")}\r\n`);
    socket.on("error", () => upstream.destroy()).on("close", () => upstream.destroy());
    socket.pipe(upstream).pipe(socket);
  });
  server.on("connection", (socket) => (isCut ? socket.destroy() : sockets.add(socket)));
  await once(server.listen(0, "127.0.0.1"), "listening");

  function setCut(cut: boolean) {
    isCut = cut;
    if (cut) for (const socket of sockets) socket.destroy();
  }
  function stop() {
    setCut(true);
    server.close();
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PREFIX}/`,
    setCut,
    stop,
  };
}
