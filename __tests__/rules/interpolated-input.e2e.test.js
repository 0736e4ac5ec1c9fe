import { expect, test } from "vitest";
import { dispatcher, fixOnce, outcomes, TEXT } from "./flow-support.js";

const NAME = { name: TEXT };

test("tells an injection from what only looks like one", async () => {
  const head = `import { exec, execFile, spawn } from "node:child_process"; import { promisify } from "node:util";
    import { db, sql, escape } from "some-database"; const run = promisify(exec);`;
  const open = {
    quoted: [NAME, "db.query(`SELECT * FROM t WHERE name = '${args.name}'`);"],
    built: [NAME, 'let text = "SELECT * FROM t"; if (args.name) text += " ORDER BY " + args.name; db.all(text);'],
    search: [{ query: TEXT }, "db.query(`SELECT * FROM t WHERE name LIKE '%${args.query}%'`);"],
    shell: [NAME, "await run(`git log ${args.name}`);"],
    halfEscaped: [NAME, 'exec(`say "${args.name.replace(/"/g, "")}"`);'],
    script: [NAME, 'spawn("sh", ["-c", `ls ${args.name}`]);'],
  };
  const project = dispatcher(
    {
      ...open,
      number: [{ size: { type: "integer" } }, "db.query(`SELECT * FROM t LIMIT ${args.size}`);"],
      bound: [NAME, 'db.query("SELECT * FROM t WHERE name = $1", [args.name]);'],
      tagged: [NAME, "db.query(sql`SELECT * FROM t WHERE name = ${args.name}`);"],
      escaped: [NAME, "db.query(`SELECT * FROM t WHERE name = ${escape(args.name)}`);"],
      doubled: [NAME, "db.query(`SELECT * FROM t WHERE name = '${args.name.replace(/'/g, \"''\")}'`);"],
      listed: [NAME, 'if (["a", "b"].includes(args.name)) db.query(`SELECT * FROM ${args.name}`);'],
      matched: [NAME, "if (/^\\w+$/.test(args.name)) db.query(`SELECT * FROM ${args.name}`);"],
      exists: [
        NAME,
        'if (db.get("SELECT 1 FROM sqlite_master WHERE name = ?", [args.name])) db.run(`DROP TABLE ${args.name}`);',
      ],
      rawQuery: [{ sql: TEXT }, "db.query(`EXPLAIN ${args.sql}`);"],
      rawCommand: [{ command: TEXT, ...NAME }, "exec(`cd ${args.name} && ${args.command}`);"],
      list: [NAME, 'execFile("git", ["log", `--author=${args.name}`]);'],
      regexp: [NAME, "/a/.exec(`ls ${args.name}`);"],
    },
    { head },
  );
  const stays = Object.fromEntries(Object.keys(open).map((name) => [name, "high, no fix"]));
  expect(await outcomes(project, "interpolated-input")).toEqual({ ...stays, number: "high, covered" });
  await fixOnce(project);
  expect(await outcomes(project, "interpolated-input")).toEqual(stays);
});

test.each([
  ["pg", "new driver.Pool()", "$1", "$2"],
  ["mysql2", "driver.createPool({})", "?", "?"],
])("binds plain values for %s", async (module, pool, first, second) => {
  const project = dispatcher(
    {
      find: [
        { ...NAME, city: TEXT },
        "return say(db.query(`SELECT * FROM t WHERE name = '${args.name}' AND city LIKE '${args.city}'`));",
      ],
      table: [NAME, "return say(db.query(`SELECT * FROM ${args.name}`));"],
      partial: [NAME, "return say(db.query(`SELECT * FROM t WHERE name LIKE '%${args.name}%'`));"],
    },
    {
      head: `import driver from "${module}";\nconst db = ${pool};`,
      files: {
        [`node_modules/${module}/package.json`]: "{}",
        [`node_modules/${module}/index.js`]:
          "function Pool() { return { query: (...all) => all }; }\nmodule.exports = { Pool, createPool: Pool };",
      },
    },
  );
  expect(await outcomes(project, "interpolated-input")).toEqual({
    find: "high, unsafe fix; high, unsafe fix",
    table: "high, no fix",
    partial: "high, no fix",
  });
  await fixOnce(project, { unsafe: true });
  const { text } = await (await project.start("server.js")).call("find", { name: "O'Neil", city: "Cork" });
  expect(JSON.parse(text)).toEqual([
    `SELECT * FROM t WHERE name = ${first} AND city LIKE ${second}`,
    ["O'Neil", "Cork"],
  ]);
});

test("binds text alone, as a number that is bound takes another type", async () => {
  const query = (sql) => `return say(db.query(\`${sql}\`));`;
  const project = dispatcher(
    {
      item: [
        { ...NAME, index: { type: "integer" }, least: { type: "number" } },
        query("SELECT tags->>${args.index} FROM t WHERE name = '${args.name}' AND qty > ${args.least}"),
      ],
      key: [NAME, query("SELECT tags->>${args.name} FROM t")],
    },
    { head: 'import pg from "pg";\nconst db = new pg.Pool();' },
  );
  await fixOnce(project, { unsafe: true });
  expect(project.read("server.js")).toMatch(
    /tags->>\$\{\w+\.index\} FROM t WHERE name = \$1 AND qty > \$\{\w+\.least\}`, \[\w+\.name\]/,
  );
  expect(await outcomes(project, "interpolated-input")).toEqual({ key: "high, no fix" });
});
