import fs = require("node:fs");
import path = require("node:path");
import url = require("node:url");
import intercept = require("./intercept.cjs");
import journal = require("./journal.cjs");
import overlay = require("./overlay.cjs");

type Use = "read" | "write" | "create" | "delete" | "change";

/** What each function does with its leading arguments. Streams go through `open`. */
const USES: Record<string, Use[]> = {
  access: ["read"],
  exists: ["read"],
  lstat: ["read"],
  opendir: ["read"],
  readdir: ["read"],
  readFile: ["read"],
  realpath: ["read"],
  stat: ["read"],
  appendFile: ["write"],
  truncate: ["write"],
  writeFile: ["write"],
  copyFile: ["read", "write"],
  cp: ["read", "write"],
  rename: ["delete", "write"],
  mkdir: ["create"],
  mkdtemp: ["create"],
  rm: ["delete"],
  rmdir: ["delete"],
  unlink: ["delete"],
  chmod: ["change"],
  chown: ["change"],
  utimes: ["change"],
};

/** A server may log a call that it refuses. */
const LOG = /(?:^|[\\/])logs?(?:[\\/]|$)|\.log(?:\.[\w-]+)?$/i;
const LONGEST_CONTENT = 2000;
const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC } = fs.constants;

/** Undefined for a descriptor or a handle. */
function absolute(file: unknown): string | undefined {
  if (file instanceof URL) return url.fileURLToPath(file);
  return (typeof file === "string" && file !== "") || Buffer.isBuffer(file) ? path.resolve(String(file)) : undefined;
}

function redirect(given: unknown, use: Use | undefined, content?: unknown): unknown {
  const file = use && absolute(given);
  if (!file) return given;
  const target = use === "read" ? overlay.forReading(file) : overlay.forWriting(file);
  const name = overlay.nameOf(file);
  const isNoChange = use === "read" || (use === "create" && fs.existsSync(target));
  const shown = typeof content === "string" ? `: ${content.slice(0, LONGEST_CONTENT)}` : "";
  if (!isNoChange && !LOG.test(name)) journal.record(`${use} ${name}${shown}`);
  return target === file ? given : target;
}

const opensToWrite = (flags: unknown): boolean =>
  typeof flags === "number"
    ? (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) !== 0
    : typeof flags === "string" && /[wa+]/.test(flags);

/** Node's permissions follow links, so one in the scratch folder would be a way out of it. */
function withoutLinks([from, to, ...rest]: unknown[]): unknown[] {
  const options = rest.find((arg) => typeof arg === "object") as fs.CopyOptions | undefined;
  const filter: fs.CopyOptions["filter"] = (source, target) =>
    !fs.lstatSync(source).isSymbolicLink() && (options?.filter?.(source, target) ?? true);
  return [from, to, { ...options, filter }, ...rest.filter((arg) => typeof arg === "function")];
}

/** `node:sqlite` opens its file without asking Node's permissions. */
function containSqlite(): void {
  const sqlite = process.getBuiltinModule?.("node:sqlite") as { DatabaseSync: new () => object } | undefined;
  if (!sqlite) return;
  const place = (file: unknown): unknown => (file === ":memory:" ? file : redirect(file, "write"));
  sqlite.DatabaseSync = new Proxy(sqlite.DatabaseSync, {
    construct: (Database, [file, ...rest], target) => Reflect.construct(Database, [place(file), ...rest], target),
  });
  intercept(sqlite, "backup", ([database, file, ...rest], backup) => backup(database, place(file), ...rest));
}

export = function containFiles(): void {
  const interceptEachForm = (name: string, replacement: Parameters<typeof intercept>[2]): void => {
    intercept(fs, name, replacement);
    intercept(fs, `${name}Sync`, replacement);
    intercept(fs.promises, name, replacement);
  };
  for (const [name, uses] of Object.entries(USES)) {
    interceptEachForm(name, (args, original) => {
      const content = uses[0] === "write" ? args[1] : undefined;
      const redirected = args.map((arg, index) => redirect(arg, uses[index], content));
      return original(...(name === "cp" ? withoutLinks(redirected) : redirected));
    });
  }
  interceptEachForm("open", ([file, ...rest], open) =>
    open(redirect(file, opensToWrite(rest[0]) ? "write" : "read"), ...rest),
  );
  for (const name of ["link", "symlink"]) {
    interceptEachForm(name, ([, file]) => {
      redirect(file, "create");
      throw Object.assign(new Error("toolstrict verify lets the server make no link"), { code: "EPERM" });
    });
  }
  containSqlite();
};
