import { moduleOf } from "../../interpret/provenance.js";
import { hasProps, is, optionsOf, type Value } from "../../interpret/values.js";

/** Whether a value is a server that the SDK built, a subclass of one, or one that a dependency has wrapped. */
export function isSdkServer(value: Value): boolean {
  if (hasProps(value)) return isSdkServer(value.proto);
  const name = is(value, "opaque") ? (value.name ?? "") : "";
  return /^@modelcontextprotocol\/.*\.(?:Mcp)?Server(?:\(\)|\.prototype)$/.test(name) || isWrappedServer(value);
}

/** What a dependency gives back for a server, as a tracer's `wrapServer(server)` does. */
export function isWrappedServer(value: Value): boolean {
  if (!is(value, "opaque") || value.origin.op !== "call" || moduleOf(value) === undefined) return false;
  const isWrapping = /\.(?:wrap|with|instrument|track|trace)\w*\(\)$/.test(value.name ?? "");
  return isWrapping && optionsOf(value.origin.args[0]).some(isSdkServer);
}
