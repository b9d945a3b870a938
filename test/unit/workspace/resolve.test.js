import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { limits } from "../../../src/limits.ts";
import { resolveChosen, resolveEntries } from "../../../src/workspace/files/resolve.ts";
import { makeProject, makeTarget } from "../../support/target.js";

const posix = process.platform === "win32" ? it.skip : it;

describe("resolving a contract's entries", () => {
  let target;
  async function resolve(paths, trusted = [], action = "edit") {
    const entries = paths.map((path) => ({ text: path, path, action, change: "" }));
    const { files, unresolved } = await resolveEntries(target, entries, trusted);
    return { files: files.map(({ path }) => path), unresolved };
  }

  before(() => {
    const paths = ["src/a.ts", "src/shop/price.service.ts", "db/schema.ts", "api/schema.ts", "dist/a.ts", ".env"];
    const files = Object.fromEntries(paths.map((path) => [path, ""]));
    target = makeTarget(makeProject({ ...files, ".gitignore": "dist\n" }), { readable: ["dist"] });
  });

  it("gives each file once, in order, however it is spelled", async () => {
    const literal = ["app/[locale]/(shop)/page.tsx", "Makefile", "docs/my notes.md", "文档/a b#1%.md", "db/a.ts"];
    const spellings = ["./src/a.ts", "src\\a.ts", join(target.root, "src/a.ts"), "a.ts", "db/../src/a.ts"];
    assert.deepEqual(await resolve([...spellings, "price.service.ts", ...literal]), {
      files: ["src/a.ts", "src/shop/price.service.ts", ...literal],
      unresolved: [],
    });
  });

  for (const [path, reason, candidates] of [
    ["schema.ts", /Several/, ["api/schema.ts", "db/schema.ts"]],
    ["shop/price.service.ts", /similar/, ["shop/price.service.ts", "src/shop/price.service.ts"]],
    ["新建src/new.js", /joined/, ["src/new.js", "新建src/new.js"]],
    ["src/new.jsを作成", /joined/, ["src/new.js", "src/new.jsを作成"]],
    ["db", /directory/, ["db/schema.ts"]],
    ["dist/a.ts", /ignored/, ["dist/a.ts"]],
    [".env", /secrets/, [".env"]],
    ["src/a.ts/b", /is a file/, []],
    ...["../x", "/etc/x", "C:\\x", "~/x", "\\\\server\\share\\x"].map((outside) => [outside, /outside/, []]),
    [".git/config", /git's own/, []],
    ["a\tb", /control character/, []],
  ]) {
    it(`leaves ${path} unresolved`, async () => {
      const { files, unresolved } = await resolve([path]);
      assert.deepEqual([files, unresolved[0].candidates.sort()], [[], candidates]);
      assert.match(unresolved[0].reason, reason);
    });
  }

  it("does not take a new or rooted name for a file elsewhere", async () => {
    assert.deepEqual((await resolve(["./a.ts"])).files, ["a.ts"]);
    assert.deepEqual((await resolve(["a.ts"], [], "create")).files, ["a.ts"]);
  });

  it("never makes a second file that differs only in case", async () => {
    const { files, unresolved } = await resolve(["src/A.ts"]);
    assert.equal(files[0] ?? unresolved[0].candidates[0], "src/a.ts");
  });

  it("offers files for a pattern, and none for prose", async () => {
    const entries = ["src/**/*.service.ts", "`db/`", "related tests"].map((text) => ({ text }));
    const { files, unresolved } = await resolveEntries(target, entries, []);
    assert.deepEqual(files, []);
    assert.deepEqual(
      unresolved.map((entry) => entry.candidates),
      [["src/shop/price.service.ts"], ["db/schema.ts"], []],
    );
  });

  it("takes what the developer added literally, but never git's files", async () => {
    const added = [".env", "dist/a.ts", "schema.ts", ".git/config"];
    assert.deepEqual((await resolve(added, added)).files, added.slice(0, 3));
    assert.equal(await resolveChosen(target, ` "${join(target.root, "dist/a.ts")}"\n`), "dist/a.ts");
    assert.equal(await resolveChosen(target, "a.ts"), "a.ts");
    for (const path of ["", "src", "new/", "../x", ".git/x"]) await assert.rejects(resolveChosen(target, path));
  });

  it("stops at the limit of files", async () => {
    const { files, unresolved } = await resolve(Array.from({ length: 1000 }, (_, index) => `src/${index}.ts`));
    assert.equal(files.length, limits.filesPerContract);
    assert.match(unresolved[0].reason, /at most 200 files/);
  });

  posix("names the real file behind a link", async () => {
    const links = { one: "src/a.ts", lib: "src", later: "src/later.ts", key: ".env", up: "..", repo: ".git" };
    for (const [name, destination] of Object.entries(links)) symlinkSync(destination, join(target.root, name));
    const { files, unresolved } = await resolve([
      "one",
      "lib/a.ts",
      "lib/new.ts",
      "later",
      "key",
      "up/x",
      "repo/config",
    ]);
    assert.deepEqual(files, ["src/a.ts", "src/new.ts", "src/later.ts"]);
    assert.deepEqual(
      unresolved.map((entry) => entry.candidates),
      [[".env"], [], []],
    );
  });
});
