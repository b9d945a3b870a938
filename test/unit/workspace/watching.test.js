import assert from "node:assert/strict";
import { renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { watchTracked } from "../../../src/workspace/git/watching.ts";
import { makeProject, makeTarget } from "../../support/target.js";

describe("watching tracked files", () => {
  /** Does each step to a file, and waits until the watcher has looked at it before the next. */
  async function changedBy(...steps) {
    const root = makeProject({ "lib/a.txt": "one\n", "b.txt": "" });
    const [file, marker] = [join(root, "lib/a.txt"), join(root, "b.txt")];
    utimesSync(file, 1000, 1000);
    const end = await watchTracked(makeTarget(root), []);
    const { open } = fs;
    try {
      for (const step of steps) {
        // Files are looked at in the order of their events, so the marker's turn comes after the file's.
        await new Promise((resolve) => {
          fs.open = (path, ...rest) => {
            if (path === marker) resolve();
            return open(path, ...rest);
          };
          syncBuiltinESMExports();
          step(file);
          utimesSync(marker, 1000, 1000);
        });
      }
    } finally {
      fs.open = open;
      syncBuiltinESMExports();
    }
    return end([]);
  }
  const write = (text) => (file) => writeFileSync(file, text);

  it("finds a change that is taken back", async () => {
    assert.deepEqual(await changedBy(write("two\n"), write("one\n")), ["lib/a.txt"]);
  });

  it("finds a file that is moved away and back", async () => {
    const [away, back] = [(file) => renameSync(file, `${file}~`), (file) => renameSync(`${file}~`, file)];
    assert.deepEqual(await changedBy(away, back), ["lib/a.txt"]);
  });

  it("finds nothing in a file that is emptied or removed on its way to the same bytes", async () => {
    assert.deepEqual(await changedBy(write(""), write("one\n"), rmSync, write("one\n")), []);
  });
});
