// Loaded into the server with `--require`, before any of its code and in each of its threads. Node's permission model
// does the refusing of writes and processes. This adds what that lacks, and records what the server tried.
import nodeModule = require("node:module");
import workerThreads = require("node:worker_threads");
import containDns = require("./dns.cjs");
import containFiles = require("./files.cjs");
import journal = require("./journal.cjs");
import containNetwork = require("./network.cjs");
import containProcesses = require("./processes.cjs");
import settings = require("./settings.cjs");

const PARENT_CHECK_MS = 500;

if (!("permission" in process)) throw new Error("Node's permission model is off, so the server cannot be contained.");

containNetwork();
containDns();
containFiles();
containProcesses();
nodeModule.syncBuiltinESMExports();

if (workerThreads.isMainThread) {
  journal.followMessages();
  journal.reportEnvironment();
  // toolstrict cannot stop the server once it has itself been killed outright.
  setInterval(() => process.ppid === settings.parent || process.kill(process.pid, "SIGKILL"), PARENT_CHECK_MS).unref();
}
