import { once } from "node:events";
import { type IncomingMessage, createServer as createHttpServer } from "node:http";
import { type Socket, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { sortJsonText } from "../steady-text.js";

/** A client that waits to be greeted, as MySQL's does, is hung up on after this long. */
const SILENCE_MS = 2000;
const HTTP_START = /^[A-Z]+(?: |$)/;
/** Headers that hold credentials, or that say nothing about the call. */
const LEFT_OUT_HEADERS =
  /auth|cookie|key|token|secret|passw|signature|session|user-agent|trace|baggage|^(?:host|connection|date|content-(?:length|type)|transfer-encoding|accept(?:-encoding|-language)?|sec-.*|x-stainless-.*)$/;

interface Stub {
  /** Each HTTP request in words, by the first line of its connection. */
  requests: Map<string, string>;
  close(): void;
}

/** Takes all of the server's connections. It answers HTTP with `{}`, and hangs up on any other protocol. */
export async function startStub(path: string): Promise<Stub> {
  const requests = new Map<string, string>();
  const connections = new Map<Socket, string>();

  const http = createHttpServer({ requireHostHeader: false, maxHeaderSize: 2 ** 20 }, async (request, response) => {
    const connection = connections.get(request.socket) ?? "";
    requests.set(connection, describe(request, connection, ""));
    requests.set(connection, describe(request, connection, await text(request).catch(() => "")));
    // With a connection for each request, the server's side knows which call each belongs to.
    response.writeHead(200, { "content-type": "application/json", "content-length": 2, connection: "close" }).end("{}");
  });

  const listener = createServer((socket) => {
    connections.set(socket, "");
    socket.on("error", () => {}).on("close", () => connections.delete(socket));
    socket.setTimeout(SILENCE_MS, () => socket.destroy());
    let received = Buffer.alloc(0);
    socket.on("data", function readFirstLine(chunk) {
      received = Buffer.concat([received, chunk]);
      const start = received.indexOf("\n") + 1;
      if (start === 0 || start === received.length) return;
      if (!HTTP_START.test(received.toString("latin1", start, start + 16))) return void socket.destroy();
      connections.set(socket, received.toString("latin1", 0, start - 1));
      socket.off("data", readFirstLine).setTimeout(0).pause().unshift(received.subarray(start));
      http.emit("connection", socket);
      socket.resume();
    });
  });
  await once(listener.listen(path), "listening");

  return {
    requests,
    close() {
      listener.close();
      for (const socket of connections.keys()) socket.destroy();
    },
  };
}

function describe({ method, url = "", headers }: IncomingMessage, connection: string, body: string): string {
  const [path, query] = url.split(/\?(.*)/s);
  const nameOf = (pair: string): string => pair.split("=")[0]!;
  const pairs = query?.split("&").toSorted((a, b) => nameOf(a).localeCompare(nameOf(b), "en"));
  const address = `${connection.split(" ")[0]}://${headers.host ?? ""}${path}${pairs ? `?${pairs.join("&")}` : ""}`;
  const shown = Object.keys(headers).filter((name) => !LEFT_OUT_HEADERS.test(name));
  const lines = shown.toSorted().map((name) => `[${name}: ${String(headers[name])}]`);
  return [method, address, sortJsonText(body), ...lines].filter(Boolean).join(" ");
}
