import assert from "node:assert/strict";
import { linkSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { replaceFile } from "../../../src/disk-writes.ts";
import { fingerprint } from "../../../src/workspace/files/snapshot.ts";
import { makeProject } from "../../support/target.js";
import { writeOne } from "../../support/write-one.js";

describe("a file that a scanner holds", () => {
  const real = { link: fs.link, rename: fs.rename, unlink: fs.unlink };
  let root;
  const files = () => Object.fromEntries(readdirSync(root).map((name) => [name, `${readFileSync(join(root, name))}`]));

  /** Each call fails with the next of the codes that Windows gives, `times` times before one succeeds. */
  function hold(times, meanwhile = () => {}) {
    for (const name of Object.keys(real)) {
      let tries = 0;
      fs[name] = async (...args) => {
        if (++tries % (times + 1) === 0) return real[name](...args);
        meanwhile();
        throw Object.assign(new Error("held"), { code: ["EPERM", "EACCES", "EBUSY"][tries % 3] });
      };
    }
    syncBuiltinESMExports();
  }
  async function write(path, text) {
    const expected = await fingerprint(root, path);
    await writeOne({ root, path, expected, bytes: text && Buffer.from(text), isUnsaved: () => false });
  }

  beforeEach(() => {
    root = makeProject({ f: "old", shared: "old" }, { git: false });
    linkSync(join(root, "shared"), join(root, "twin"));
  });
  afterEach(() => {
    Object.assign(fs, real);
    syncBuiltinESMExports();
  });

  const others = { shared: "old", twin: "old" };
  for (const [what, path, text, after] of [
    ["replaced", "f", "new", { ...others, f: "new" }],
    ["created", "g", "new", { ...others, f: "old", g: "new" }],
    ["deleted", "f", null, others],
    ["replaced with its hard link", "shared", "new", { f: "old", shared: "new", twin: "new" }],
  ]) {
    it(`is ${what} once it is released`, async () => {
      hold(3);
      await write(path, text);
      assert.deepEqual(files(), after);
    });

    it(`is not ${what} if the developer saves it meanwhile`, async () => {
      hold(1, () => writeFileSync(join(root, path), "mine"));
      await assert.rejects(write(path, text), /has changed since it was read/);
      assert.equal(files()[path], "mine");
    });
  }

  it("stays as it was, with the cause, if it is never released", async () => {
    hold(Infinity);
    await assert.rejects(write("f", "new"), /another program holds it/);
    assert.deepEqual(files(), { ...others, f: "old" });
  });

  it("is replaced in the store too", async () => {
    hold(3);
    await replaceFile(join(root, "f"), "new");
    assert.deepEqual(files(), { ...others, f: "new" });
  });
});
