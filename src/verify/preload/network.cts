import crypto = require("node:crypto");
import dgram = require("node:dgram");
import events = require("node:events");
import net = require("node:net");
import tls = require("node:tls");
import intercept = require("./intercept.cjs");
import journal = require("./journal.cjs");
import settings = require("./settings.cjs");

interface Target {
  host?: string;
  port?: number | string;
  path?: string | null;
  socket?: net.Socket;
  timeout?: number;
}

const callbackOf = (args: unknown[]) => args.findLast((arg): arg is () => void => typeof arg === "function");

/** Reads `(options)`, `(port, host, options)` and `(path, options)`. Node itself passes them as one array. */
function targetOf(args: unknown[]): Target {
  const [first, second] = args;
  const options = args.find((arg) => typeof arg === "object" && arg !== null) as Target | undefined;
  if (typeof first === "string" && Number.isNaN(Number(first))) return { ...options, path: first };
  if (typeof first !== "string" && typeof first !== "number") return { ...options };
  return { ...options, port: first, ...(typeof second === "string" && { host: second }) };
}

/** Every client, from `fetch` to a database driver, ends in `Socket.connect`. */
function redirectSockets(): void {
  intercept(net.Socket.prototype, "connect", (given, connect, self) => {
    const args = given.flat();
    const { host, port, path } = targetOf(args);
    const socket = self as net.Socket;
    const connection = `${"encrypted" in socket ? "https" : "http"} ${crypto.randomUUID()}`;
    journal.record(`connect to ${path || `${host || "localhost"}:${port}`}`, connection);
    connect({ path: settings.stub }, callbackOf(args));
    socket.write(`${connection}\n`);
    return socket;
  });
}

/** The stub has no certificate, so a TLS socket is a plain one that says it is secure. */
function dropTls(): void {
  intercept(tls, "connect", (args) => {
    const target = targetOf(args);
    const socket = Object.assign(target.socket ?? new net.Socket(), {
      encrypted: true,
      authorized: true,
      alpnProtocol: false,
      getPeerCertificate: () => ({}),
      getProtocol: () => "TLSv1.3",
      getSession: () => undefined,
      isSessionReused: () => false,
    });
    const callback = callbackOf(args);
    if (callback) socket.once("secureConnect", callback);
    const secure = (): boolean => socket.emit("secureConnect");
    if (target.socket) setImmediate(secure);
    else socket.connect(target as net.TcpSocketConnectOpts, secure);
    return socket;
  });
}

/** A port for an OAuth callback or for metrics is not opened, but the server is told that it was. */
function pretendToListen(): void {
  intercept(net.Server.prototype, "listen", (args, _, self) => {
    const { port, path } = targetOf(args);
    const server = self as net.Server;
    journal.record(`listen on ${path ?? `port ${port ?? 0}`}`);
    server.address = () => path ?? { address: "127.0.0.1", family: "IPv4", port: Number(port) || 49152 };
    server.close = (done) => (setImmediate(() => (server.emit("close"), done?.())), server);
    announceListening(server, args);
    return server;
  });
  intercept(dgram.Socket.prototype, "bind", (args, _, self) => announceListening(self as dgram.Socket, args));
}

function announceListening(emitter: events.EventEmitter, args: unknown[]): events.EventEmitter {
  const callback = callbackOf(args);
  if (callback) emitter.once("listening", callback);
  setImmediate(() => emitter.emit("listening"));
  return emitter;
}

function dropDatagrams(): void {
  intercept(dgram.Socket.prototype, "connect", (args, _, self) => {
    setImmediate(() => ((self as dgram.Socket).emit("connect"), callbackOf(args)?.()));
  });
  intercept(dgram.Socket.prototype, "send", (args) => {
    const host = args.slice(1).find((arg) => typeof arg === "string");
    journal.record(`send a datagram${host ? ` to ${host}` : ""}`);
    setImmediate(() => callbackOf(args)?.());
  });
}

export = function containNetwork(): void {
  redirectSockets();
  dropTls();
  pretendToListen();
  dropDatagrams();
};
