import dns = require("node:dns");
import intercept = require("./intercept.cjs");
import journal = require("./journal.cjs");

/** Reserved for documentation. Like any other address, it leads to the stub. */
const ADDRESS = { address: "192.0.2.1", family: 4 };
const QUERIES = /^(?:lookup|resolve|reverse)/;

/** Every name has one IPv4 address and no other record. */
function answer(method: string, [name, option]: unknown[]): unknown {
  journal.record(`look up ${String(name)}`);
  if (method === "lookup") return (option as dns.LookupOptions | undefined)?.all ? [ADDRESS] : ADDRESS;
  const type = method === "resolve" && typeof option === "string" ? option : "A";
  if (/^resolve4?$/.test(method) && type === "A") return [ADDRESS.address];
  return Object.assign(new Error(`${method} ENODATA ${String(name)}`), { code: "ENODATA" });
}

function callBack(method: string, args: unknown[]): void {
  const callback = args.at(-1) as (...results: unknown[]) => void;
  const result = answer(method, args);
  if (result instanceof Error) setImmediate(callback, result);
  else if (result === ADDRESS) setImmediate(callback, null, ADDRESS.address, ADDRESS.family);
  else setImmediate(callback, null, result);
}

async function promise(method: string, args: unknown[]): Promise<unknown> {
  const result = answer(method, args);
  if (result instanceof Error) throw result;
  return result;
}

export = function containDns(): void {
  for (const [api, respond] of [
    [dns, callBack],
    [dns.promises, promise],
  ] as const) {
    for (const owner of [api, api.Resolver.prototype]) {
      const methods = Object.getOwnPropertyNames(owner).filter((name) => QUERIES.test(name));
      for (const method of methods) intercept(owner, method, (args) => respond(method, args));
    }
  }
};
