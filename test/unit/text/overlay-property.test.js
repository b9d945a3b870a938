import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { overlaid } from "../../../src/text/overlay.ts";

describe("a merge of random edits, beside git's", () => {
  let folder;
  before(() => {
    folder = mkdtempSync(join(tmpdir(), "merge-"));
  });
  after(() => rmSync(folder, { recursive: true }));

  function byGit(base, changed, now) {
    for (const [name, text] of Object.entries({ base, changed, now })) writeFileSync(join(folder, name), text);
    const { status, stdout } = spawnSync("git", ["merge-file", "-p", "now", "base", "changed"], { cwd: folder });
    assert.ok(status >= 0 && status < 128, "git merge-file runs");
    return status === 0 ? stdout.toString() : undefined;
  }

  const distinct = fc.noBias(fc.nat(1_000_000)).map((number) => `line ${number}`);
  const repeated = fc.constantFrom("}", "", "  return;");
  for (const [name, content, share] of [
    ["distinct lines", distinct, 0.95],
    ["lines like code's", fc.oneof(distinct, repeated), 0.95],
    ["a few lines that repeat", repeated, 0.85],
  ]) {
    it(`is the same, or a conflict, with ${name}`, () => {
      const line = fc.tuple(content, fc.constantFrom("\n", "\n", "\n", "\r\n")).map((pair) => pair.join(""));
      const splices = fc.array(fc.tuple(fc.nat(40), fc.nat(3), fc.array(line, { maxLength: 4 })), { maxLength: 2 });
      const rarely = fc.nat(7).map((number) => number === 0);
      const side = fc.record({ splices, bom: rarely, open: rarely });
      const original = fc.array(line, { minLength: 10, maxLength: 40, size: "max" });
      const all = fc.noBias(fc.tuple(original, side, side, side));
      let [ours, gits] = [0, 0];
      for (const [lines, both, one, other] of fc.sample(all, { seed: 29, numRuns: 150 })) {
        const textOf = (splices, { bom, open }) => {
          const text = splices.reduce((all, [at, count, added]) => all.toSpliced(at, count, ...added), lines).join("");
          return (bom !== both.bom ? "\ufeff" : "") + (open !== both.open ? text.replace(/\r?\n$/, "") : text);
        };
        const shared = both.splices.slice(1);
        const base = textOf([], { bom: false, open: false });
        const [changed, now] = [one, other].map((each) => textOf([...shared, ...each.splices], each));
        const [merge, expected] = [overlaid(base, changed, now), byGit(base, changed, now)];
        if (expected !== undefined) gits++;
        if (merge === undefined) continue;
        // Git can miss that both sides made the same edit, or that they differ only in the last line break.
        const withLastBreak = changed.replace(/(\r?\n)?$/, /(\r?\n)?$/.exec(now)[0]);
        const start = textOf(shared, { bom: false, open: false });
        const exact =
          expected === undefined ? [changed, withLastBreak].map((text) => byGit(start, text, now)) : [expected];
        assert.ok(exact.includes(merge), JSON.stringify({ base, changed, now, merge }));
        ours++;
      }
      assert.ok(ours > gits * share, `${ours} of git's ${gits} merges are made`);
    });
  }
});
