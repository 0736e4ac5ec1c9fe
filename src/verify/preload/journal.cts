import asyncHooks = require("node:async_hooks");
import fs = require("node:fs");
import intercept = require("./intercept.cjs");
import type { Entry } from "./protocol.cjs";
import settings = require("./settings.cjs");

const currentMessage = new asyncHooks.AsyncLocalStorage<number>();
const { writeSync } = fs;
const { now } = Date;

// The write is synchronous, so an entry is there before the answer is, and survives a crash.
const append = (entry: Entry): void => void writeSync(settings.journal, `${JSON.stringify(entry)}\n`);

function record(effect: string, connection?: string): void {
  append({ effect, connection, time: now(), message: currentMessage.getStore() });
}

/** Numbers the client's messages, so that a request sent from a timer is still laid to the call that set it. */
function followMessages(): void {
  let count = 0;
  intercept(process.stdin, "emit", (args, emit) => {
    if (args[0] !== "data") return emit(...args);
    count += String(args[1]).split("\n").length - 1;
    return currentMessage.run(count, emit, ...args);
  });
}

/** By its first answer a server has loaded any `.env` file of its own, whose values must not be saved either. */
function reportEnvironment(): void {
  let last = "";
  intercept(process.stdout, "write", (args, write) => {
    const names = Object.keys(process.env).join();
    if (names !== last) append({ environment: process.env });
    last = names;
    return write(...args);
  });
}

export = { record, followMessages, reportEnvironment };
