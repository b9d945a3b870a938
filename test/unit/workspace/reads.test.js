import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { readTools } from "../../../src/model/tools/read.ts";
import { applyEdits } from "../../../src/text/edits.ts";
import { listFiles } from "../../../src/workspace/reading/reads.ts";
import { projectRules } from "../../../src/workspace/reading/rules.ts";
import { search } from "../../../src/workspace/reading/search.ts";
import { visibilityOf } from "../../../src/workspace/reading/visibility.ts";
import { git, makeProject, makeTarget, putFiles } from "../../support/target.js";
import { bodyOf, privateKey, token } from "../text/fake-keys.js";

const posix = process.platform === "win32" ? it.skip : it;
const call = (target, name, input, signal = new AbortController().signal) =>
  readTools(target)
    .find((tool) => tool.name === name)
    .run(input, signal);
const read = (target, path, range) => call(target, "read_files", { files: [{ path, ...range }] });

/** Puts a needle in each file, and asserts that listing, searching and reading all show exactly `shown`. */
async function assertSees(target, shown, hidden) {
  const all = [...shown, ...hidden];
  putFiles(target.root, Object.fromEntries(all.map((path) => [path, `needle(${path})\n`])));
  const listed = (await call(target, "list_files", {})).split("\n");
  const found = await call(target, "search_codebase", { queries: ["needle"] });
  const text = await call(target, "read_files", { files: all.map((path) => ({ path })) });
  const having = (result) => all.filter((path) => result.includes(`needle(${path})`));
  assert.deepEqual(
    { list: all.filter((path) => listed.includes(path)), search: having(found), read: having(text) },
    { list: shown, search: shown, read: shown },
  );
  for (const path of hidden) {
    assert.doesNotMatch(await call(target, "search_codebase", { queries: ["needle"], path }).catch(String), /needle\(/);
  }
}

describe("find_references", () => {
  it("says what to give in place of a folder, and does not tell whether a secret file has the name", async () => {
    const target = makeTarget(makeProject({ "src/a.js": "export const total = 1;\n", ".env": "total=1\n" }));
    const { run } = readTools(target, { usesOf: assert.fail }).find(({ name }) => name === "find_references");
    const remedy = /is not a readable file that has \w+\. Call again with the path of one file/;
    await assert.rejects(run({ path: "src", name: "total" }), remedy);
    await assert.rejects(run({ path: ".env", name: "total" }), remedy);
    await assert.rejects(run({ path: ".env", name: "other" }), remedy);
  });
});

describe("what the model can see", () => {
  it("hides secrets and git's files, but not their look-alikes", async () => {
    await assertSees(
      makeTarget(makeProject()),
      [
        ".env.example",
        ".env.local.sample",
        "src/secrets.ts",
        "src/credentials/form.tsx",
        "env.ts",
        "id_rsa.pub",
        ".github/ci.yml",
        "文档/a b#1%.md",
      ],
      [
        ".env",
        "app/.ENV.local",
        "prod.env",
        ".env.bak",
        "k/id_ed25519",
        "www.example.com.key",
        ".env.js",
        ".npmrc",
        ".aws/config",
        "config/secrets.yml",
        "credentials.json",
        "terraform.tfstate.backup",
        ".git/notes",
        "sub/.git/config",
      ],
    );
  });

  it("agrees with git on nested, negated, excluded and global rules", async () => {
    const root = makeProject({
      ".gitignore": "\ufeff*.log\r\n!keep.log\r\nbuild/\r\n/top.txt\r\n# note\r\n",
      "pkg/.gitignore": "!build/\n/own.txt\ngen/*\n!gen/ok.txt\n*.tmp\n",
      "app/[id]/(x)/.gitignore": "cache\n",
    });
    putFiles(root, { ".git/info/exclude": "mine.txt\n" });
    git(root, "config", "core.excludesFile", join(makeProject({ list: "*.glob\n" }, { git: false }), "list"));
    const shown = [
      "keep.log",
      "pkg/build/a",
      "pkg/top.txt",
      "pkg/x/own.txt",
      "pkg/gen/ok.txt",
      "a.tmp",
      "app/i/(x)/cache",
    ];
    const hidden = [
      "a.log",
      "build/keep.log",
      "top.txt",
      "pkg/own.txt",
      "pkg/gen/no",
      "pkg/x/a.tmp",
      "pkg/build/a.log",
      "x/mine.txt",
      "x/a.glob",
      "app/[id]/(x)/cache",
    ];
    await assertSees(makeTarget(root), shown, hidden);
    assert.deepEqual(git(root, "ls-files", "--others", "--exclude-standard").trim().split("\n"), shown.toSorted());
  });

  for (const [name, folder, list] of [
    ["at the top", "", ".gitignore"],
    ["in a folder", "", "p/.gitignore"],
    ["above the target", "p", ".gitignore"],
  ]) {
    it(`shows tracked files in spite of git's rules ${name}, but not secret or .clineignore'd ones`, async () => {
      const tracked = ["p/a.log", "p/out/deep/b", "p/out/.env", "p/out/c.csv"];
      const root = makeProject(Object.fromEntries(tracked.map((path) => [path, ""])));
      putFiles(root, { [list]: "*.log\nout/\n", "p/.clineignore": "*.csv\n" });
      git(root, "add", list);
      const paths = [...tracked, "p/d.log", "p/out/e", "p/out/deep/f"].map((path) => path.slice(folder ? 2 : 0));
      const target = makeTarget(join(root, folder));
      await assertSees(target, paths.slice(0, 2), paths.slice(2));
      const found = await call(target, "search_codebase", { queries: ["needle"], path: folder ? "out" : "p/out" });
      assert.equal(found.match(/needle\(/g).length, 1);
      assert.ok((await listFiles(target)).includes(paths[1]));
    });
  }

  posix("searches no tracked link, and no tracked file that has become a pipe", async () => {
    const root = makeProject({ ".env": "needle", "pipe.log": "" });
    symlinkSync(".env", join(root, "a.log"));
    git(root, "add", "a.log");
    putFiles(root, { ".gitignore": "*.log" });
    rmSync(join(root, "pipe.log"));
    execFileSync("mkfifo", [join(root, "pipe.log")]);
    assert.match(await call(makeTarget(root), "search_codebase", { queries: ["needle"] }), /No matches/);
  });

  posix("asks git for tracked files only where an ignore rule is in play", async () => {
    const target = makeTarget(makeProject());
    const trace = join(makeProject({ trace: "" }, { git: false }), "trace");
    process.env.GIT_TRACE = trace;
    try {
      await assertSees(target, ["a"], []);
      assert.doesNotMatch(readFileSync(trace, "utf8"), /ls-files/);
      putFiles(target.root, { ".gitignore": "b" });
      await assertSees(target, ["a"], ["b"]);
      assert.match(readFileSync(trace, "utf8"), /ls-files/);
    } finally {
      delete process.env.GIT_TRACE;
    }
  });

  it("tells of a path that it refuses only as ignored", async () => {
    const heard = [];
    const target = makeTarget(makeProject({ ".gitignore": "lib\n", "lib/a": "", "lib/.env": "", b: "" }));
    const tool = readTools(target, { onIgnored: (path) => heard.push(path) }).find(({ name }) => name === "read_files");
    await tool.run({ files: ["./lib/a", "lib/.env", "b", "../c"] }, new AbortController().signal);
    assert.deepEqual(heard, ["lib/a"]);
  });

  it("obeys .gitignore without a repository, but not one above the target", async () => {
    const outer = makeProject({ ".gitignore": "*\n", "p/.gitignore": "out/\n" }, { git: false });
    await assertSees(makeTarget(join(outer, "p")), ["a"], ["out/a"]);
  });

  it("obeys the rules above a subfolder of a repository", async () => {
    const outer = makeProject({ ".gitignore": "*.log\n/p/q/out\n/a\n", "p/q/x": "", "p/.gitignore": "q/b\n" });
    await assertSees(makeTarget(join(outer, "p/q")), ["a"], ["a.log", "out/a", "b"]);
  });

  it("shows a project that an outer repository ignores whole", async () => {
    const outer = makeProject({ ".gitignore": "*\n", "p/.gitignore": "out/\n" });
    await assertSees(makeTarget(join(outer, "p")), ["a"], ["out/a"]);
  });

  it("obeys .clineignore however it was saved, and no negation elsewhere undoes it", async () => {
    const list = "private/\r\n*.csv\r\n!open.csv\r\n!include more\r\n";
    for (const saved of [list, `\ufeff${list}`, Buffer.from(`\ufeff${list}`, "utf16le")]) {
      const root = makeProject(
        { ".clineignore": saved, more: "extra\n", ".gitignore": "!*.csv\n!.env\n" },
        { git: false },
      );
      await assertSees(makeTarget(root), ["open.csv"], ["private/a", "x/DATA.CSV", "extra", ".env"]);
    }
  });

  it("opens what readable names, but never secrets or git's files", async () => {
    const root = makeProject({ ".gitignore": "node_modules\nvendor\ndist\n", ".clineignore": "*.csv\n" });
    const target = makeTarget(root, { readable: ["node_modules", "vendor/one/", "a.csv", ".git", ".env"] });
    await assertSees(
      target,
      ["a", "node_modules/x/dist/i.js", "p/node_modules/y.js", "vendor/one/a", "a.csv"],
      ["vendor/two/a", "vendor/b", "dist/a", "b.csv", "node_modules/x/.env", ".env", ".git/notes"],
    );
    assert.deepEqual((await listFiles(target)).sort(), [".clineignore", ".gitignore", "a"]);
  });

  posix("takes no orders from ripgrep's files or git's fsmonitor", async () => {
    const root = makeProject({ ".gitignore": "out\n", ".ignore": "!out\n!.env\na\n", ".rgignore": "!out\n" });
    putFiles(root, { run: `#!/bin/sh\ntouch ${root}/ran\n`, rc: `--pre=${root}/run\n--no-ignore\n` });
    execFileSync("chmod", ["+x", join(root, "run")]);
    git(root, "config", "core.fsmonitor", join(root, "run"));
    process.env.RIPGREP_CONFIG_PATH = join(root, "rc");
    try {
      await assertSees(makeTarget(root), ["a"], ["out", ".env"]);
      await call(makeTarget(root), "search_codebase", { queries: [`--pre=${root}/run`] });
    } finally {
      delete process.env.RIPGREP_CONFIG_PATH;
    }
    assert.ok(!existsSync(join(root, "ran")));
  });

  posix("judges a link by where it leads, and a path however it is spelled", async () => {
    const outside = makeProject({ x: "needle" }, { git: false });
    const root = makeProject({
      ".clineignore": "out\n",
      ".env": "needle",
      "out/x": "needle",
      "out/a\n./b": "needle",
      ok: "fine",
    });
    const links = { a: ".env", b: "out/x", c: outside, d: ".git", e: "out", loop: "loop", good: "ok" };
    for (const [name, destination] of Object.entries(links)) symlinkSync(destination, join(root, name));
    execFileSync("mkfifo", [join(root, "pipe")]);
    const target = makeTarget(root);
    for (const path of [
      "a",
      "b",
      "c/x",
      "d/config",
      "e/x",
      "loop",
      "pipe",
      "ok/../.env",
      "out\\x",
      join(root, ".env"),
      join(outside, "x"),
      "../x",
    ]) {
      assert.match(await read(target, path), /secrets|ignored|outside|git's own|loop\.|not an ordinary/, path);
    }
    for (const path of ["c", "d", "e", ".."]) await assert.rejects(call(target, "list_files", { path }));
    assert.match(await call(target, "search_codebase", { queries: ["needle"] }), /No matches/);
    assert.equal(await call(target, "list_files", {}), ".clineignore\ngood\nok");
    assert.match(await read(target, "good"), /fine/);
  });
});

describe("the read tools", () => {
  const project = (files) => makeTarget(makeProject(files, { git: false }));

  it("tells the model only the names and types of their input", () => {
    const [text, integer] = [{ type: "string" }, { type: "integer" }];
    const range = {
      type: "object",
      properties: { path: text, start_line: integer, end_line: integer },
      required: ["path"],
    };
    assert.equal(
      JSON.stringify(readTools(makeTarget("/project")).map(({ inputSchema }) => inputSchema)),
      JSON.stringify([
        { type: "object", properties: { path: text } },
        { type: "object", properties: { queries: { type: "array", items: text }, path: text }, required: ["queries"] },
        { type: "object", properties: { files: { type: "array", items: range } }, required: ["files"] },
      ]),
    );
  });

  it("shows text that can be copied into old_text", async () => {
    const text = "if (a) {\r\n\tgo();\r\n}\r\n";
    const target = project({ "f.txt": `\ufeff${text}`, u: Buffer.from("\ufeffé", "utf16le") });
    const result = await read(target, "./f.txt", { start_line: "2", end_line: -1 });
    assert.equal(result, "==> f.txt (lines 2-3 of 3) <==\n\tgo();\n}");
    const old_text = result.slice(result.indexOf("\n") + 1);
    assert.equal(await applyEdits(text, [{ old_text, new_text: "}" }]), "if (a) {\r\n}\r\n");
    assert.equal(await read(target, "u"), "==> u (1 line, no final newline) <==\né");
  });

  it("answers for each file, whatever is wrong with the others", async () => {
    const target = project({ empty: "", bin: "\0", "dir/a": "a\n" });
    const files = ["absent", "empty", "bin", "dir", { path: "dir/a", start_line: 9 }, "dir/a"];
    assert.match(await call(target, "read_files", { files }), /not exist.*empty\..*binary.*folder.*only 1 line.*\na$/s);
  });

  it("cuts long results and says how to narrow them", async () => {
    const many = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`many/${index}`, "hit\n"]));
    const target = project({ ...many, "src/a": "", long: "line\n".repeat(50_000), wide: "w".repeat(500_000) });
    assert.match(await call(target, "list_files", {}), /^long\nmany\/\nsrc\/a\nwide\n\[.*narrow/);
    assert.match(await call(target, "list_files", { path: "many" }), /100 more entries/);
    assert.match(await call(target, "search_codebase", { queries: ["hit"] }), /More matches are cut.*narrow/);
    assert.match(await call(target, "search_codebase", { queries: ["line"] }), /15:line\n\[More matches in this file/);
    assert.ok((await call(target, "search_codebase", { queries: ["w"] })).length < 500);
    assert.match(await read(target, "long"), /lines 1-9600 of 50000.*start_line 9601/s);
    const all = await call(target, "read_files", { files: ["wide", "long", "long"] });
    assert.ok(all.length < 100_000);
    assert.match(all, /too long and is cut.*another call/s);
  });

  it("says that a search stopped, and not that nothing matches", async () => {
    const target = makeTarget(makeProject({ f: `${"a".repeat(5000)}!b\n` }));
    assert.match(
      await call(target, "search_codebase", { queries: ["^(?=a)(a+)+b"] }),
      /^.*\n\[The search stopped in some files/,
    );
    const late = await search(
      await visibilityOf(target),
      "a",
      "",
      10,
      new AbortController().signal,
      AbortSignal.abort(),
    );
    assert.match(late, /^\[The search stopped at its time limit/);
  });

  it("searches by regex, by plain code and under a path", async () => {
    const target = project({ "src/a": "x\r\nTotal(1)\r\n", "-b": "total(2)\n" });
    const search = (query, path) => call(target, "search_codebase", { queries: query, path });
    assert.equal(await search("total.*\\)$"), "==> total.*\\)$ <==\n-b\n1:total(2)\nsrc/a\n2:Total(1)");
    assert.match(await search("Total("), /plain text.*\nsrc\/a\n2:Total\(1\)$/);
    assert.match(await search("total", "-b"), /<==\n-b\n1:total\(2\)$/);
    assert.match(await search("total", "src"), /<==\nsrc\/a\n2:Total\(1\)$/);
  });

  it("tells the model how to retry faulty input, and describes any input", async () => {
    const target = project({});
    await assert.rejects(call(target, "read_files", { path: "a" }), /^Error: files: .*like this: \{"files"/);
    await assert.rejects(call(target, "search_codebase", { queries: [""] }), /queries\.0: .*like this/);
    for (const tool of readTools(target)) for (const input of [null, 1, { path: {} }]) assert.ok(tool.describe(input));
    assert.equal(readTools(target)[2].describe({ files: [{ path: "src/a.ts" }] }), "Read src/a.ts");
  });

  it("stops when asked, and reports a missing ripgrep", async () => {
    const target = project({ a: "a" });
    await assert.rejects(call(target, "search_codebase", { queries: ["a"] }, AbortSignal.abort()), /abort/i);
    const without = { ...target, ripgrep: join(target.root, "absent") };
    await assert.rejects(call(without, "search_codebase", { queries: ["a"] }), /Search is not available/);
  });

  it("hides keys before it cuts, and finds nothing inside one", async () => {
    const [key, pem] = [token(), privateKey()];
    const text = `${pem}${" ".repeat(215)}token = ${key}\n`;
    const target = project({ a: text, wide: Buffer.from(`\ufeff${text}`, "utf16le") });
    const find = (query) => call(target, "search_codebase", { queries: [query] });
    assert.match(await read(target, "a", { start_line: 3, end_line: 3 }), /<==\n\[hidden-key:\w+\.2\]$/);
    const row = new RegExp(`^${text.split("\n").length - 1}: +token = \\[hidden-key`, "gm");
    assert.equal((await find("token")).match(row).length, 2);
    for (const part of [key.slice(0, 12), bodyOf(pem)[3].replaceAll("+", ".")])
      assert.match(await find(part), /<==\nNo matches\.$/);
  });

  it("passes the root's rules first, then those on the way to the step's files", async () => {
    const paths = ["AGENTS.md", "CLAUDE.md", ".clinerules/b/a.md", ".github/copilot-instructions.md"];
    paths.push("a/AGENTS.md", "a/b/AGENTS.md", "c/AGENTS.md");
    const others = ["d/AGENTS.md", "a/b/e/AGENTS.md", "c/f/AGENTS.md", "lib/AGENTS.md", ".github/ci.yml"];
    const target = project({
      ...Object.fromEntries([...paths, ...others].map((path) => [path, path])),
      ".gitignore": "*.md\n.clinerules/\n.github/\nlib/\n",
      ".clineignore": "c/f/",
    });
    const rules = await projectRules(target, undefined, ["c/f/x", "a/b/x", "a/y", "lib/x"]);
    assert.deepEqual(
      rules,
      paths.map((path, index) => ({ path, text: path, isScoped: index > 3 })),
    );
    assert.match(await read(target, ".github/ci.yml"), /is ignored/);
  });

  it("shares the room for rules fairly", async () => {
    const target = project({
      "AGENTS.md": "a".repeat(9000),
      "CLAUDE.md": "c".repeat(5000),
      "p/AGENTS.md": "p".repeat(100),
    });
    const lengths = async (most) => (await projectRules(target, most, ["p/x"])).map(({ text }) => text.length);
    assert.deepEqual(
      [await lengths(2100), await lengths(12_000)],
      [
        [1000, 1000, 100],
        [6900, 5000, 100],
      ],
    );
    assert.deepEqual(await lengths(10), []);
  });

  it("passes the project's rules, but no hooks and nothing hidden", async () => {
    const target = project({
      "AGENTS.md": "\ufeffone\r\n",
      ".clinerules/a.md": "two",
      ".clinerules/b/long.txt": "x".repeat(100_000),
      ".clinerules/hooks/notes.md": "hook",
      ".clinerules/run.sh": "script",
      ".clinerules/mine.md": "hidden",
      ".clineignore": "mine.md",
    });
    const [agents, first, long, ...rest] = await projectRules(target);
    assert.deepEqual(
      [agents, first, rest],
      [
        { path: "AGENTS.md", text: "one\n", isScoped: false },
        { path: ".clinerules/a.md", text: "two", isScoped: false },
        [],
      ],
    );
    assert.match(long.text, /^x{24000}\n\[Cut/);
    assert.deepEqual(await projectRules(project({ ".clinerules": "file" })), [
      { path: ".clinerules", text: "file", isScoped: false },
    ]);
  });

  posix("passes no rules through a link to a hidden file or to the outside", async () => {
    const target = project({ ".env": "KEY=1", ".gitignore": "notes.md", "notes.md": "mine" });
    symlinkSync("notes.md", join(target.root, "CLAUDE.md"));
    symlinkSync(".env", join(target.root, "AGENTS.md"));
    symlinkSync(project({ "a.md": "outside" }).root, join(target.root, ".clinerules"));
    assert.deepEqual(await projectRules(target), []);
  });
});
