import assert from "node:assert/strict";
import { applyPatch } from "diff";
import fc from "fast-check";
import { changedParts, compare } from "../../../src/text/compare.ts";

const numbered = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const warnings = (before, after) => compare("f", before, after).warnings.join("\n");
const counts = ({ added, removed }) => [added, removed];

describe("comparing two texts", () => {
  it("gives counts and a unified diff with LF endings", () => {
    assert.deepEqual(compare("f.txt", "a\r\nb\r\n", "a\r\nB\r\nc"), {
      added: 2,
      removed: 1,
      patch: "--- a/f.txt\n+++ b/f.txt\n@@ -1,2 +1,3 @@\n a\n-b\n+B\n+c\n\\ No newline at end of file\n",
      warnings: [],
    });
    assert.deepEqual(counts(compare("f", "a\n", "a\r\n")), [1, 1]);
    assert.equal(compare("f", "a", "a").patch, "");
  });

  it("gives a patch that turns one random text into the other", () => {
    const line = fc.oneof(fc.nat(3), fc.nat(100_000));
    const lines = fc.array(fc.oneof(line, fc.nat(3)), { maxLength: 700, size: "max" });
    const repeats = fc.array(fc.nat(3), { maxLength: 700, size: "max" });
    const splices = fc.array(fc.tuple(fc.nat(700), fc.nat(250), fc.oneof(fc.array(line), repeats)), { maxLength: 4 });
    const property = fc.property(fc.oneof(lines, repeats), splices, (original, changes) => {
      const result = changes.reduce((all, [at, count, added]) => all.toSpliced(at, count, ...added), original);
      const [before, after] = [original.join("\n"), result.join("\n")];
      const { patch, added, removed } = compare("f", before, after);
      assert.equal(patch ? applyPatch(before, patch) : before, after);
      assert.deepEqual(
        [added, removed],
        [/^\+\d/gm, /^-\d/gm].map((row) => patch.match(row)?.length ?? 0),
      );
    });
    fc.assert(property, { seed: 3, numRuns: 200 });
  });

  it("stays exact for small changes in a long file, repetitive or not", () => {
    for (const middle of [numbered(50_000, (line) => line), numbered(50_000, (line) => line % 2)]) {
      assert.deepEqual(counts(compare("f", `a\n${middle}m\n${middle}z\n`, `A\nB\n${middle}${middle}Z\n`)), [3, 3]);
    }
  });

  it("stays exact for a long insertion and a long removal far apart", () => {
    const code = (name, count) => numbered(count, (line) => (line % 2 ? "}" : `${name}${line} {`));
    const [kept, block] = [code("kept", 50_000), code("block", 2000)];
    assert.deepEqual(counts(compare("f", `a\n${kept}${code("gone", 1000)}z\n`, `A\n${block}${kept}Z\n`)), [2002, 1002]);
  });

  it("follows a few changes through millions of lines", () => {
    const middle = "0\n1\n".repeat(300_000);
    const result = compare("f", `a\n${middle}m\n${middle}z\n`, `A\nB\n${middle}${middle}Z\n`);
    assert.deepEqual(counts(result), [3, 3]);
  });

  it("cuts a long patch and says so", () => {
    const result = compare(
      "f",
      numbered(30_000, (line) => `a${line}`),
      numbered(30_000, (line) => `b${line}`),
    );
    assert.deepEqual(counts(result), [30_000, 30_000]);
    assert.ok(result.patch.length < 61_000);
    assert.match(result.patch, /cut here.*30000 lines are added/);
  });

  for (const line of [
    ...["// ... rest unchanged", "# ... existing code ...", "  /* rest of the file */", "<!-- … same as before -->"],
    ...["{/* ...existing code... */}", "// Rest of the code remains the same", "// ...", "... (rest of file)"],
    "-- other queries omitted for brevity",
  ]) {
    it(`warns of ${line.trim()}`, () => {
      assert.match(warnings("f1\nf2\nf3\n", `f1\n${line}\n`), /Line 2 .*placeholder.*2 lines are removed/);
    });
  }

  it("does not warn of ordinary code and writing", () => {
    for (const line of [
      ...["const { a, ...rest } = b;", "  ...existing,", "    ...", "// Keep the existing order.", "// f(...rest)"],
      ...["👩‍💻 ❤️ 1️⃣", "می\u200cخواهم", "文档 é\t"],
    ]) {
      assert.equal(warnings("a\nb\n", `a\n${line}\n`), "", line);
    }
    assert.equal(warnings("// ... rest\n", "  // ... rest\n"), "");
    assert.equal(warnings("a\u200b = 1\n", "a\u200b = 2\n"), "");
  });

  it("warns of a large deletion", () => {
    assert.match(warnings(numbered(40, String), "0\n"), /39 of the file's 40 lines are removed/);
    assert.equal(warnings(numbered(40, String), numbered(30, String)), "");
  });

  it("warns of added invisible characters", () => {
    for (const code of ["202E", "2066", "200B", "200D", "FEFF", "00AD", "001B", "3164", "E0041"]) {
      const found = warnings("a\nb\n", `a\nb${String.fromCodePoint(Number.parseInt(code, 16))}\n`);
      assert.ok(found.includes(`(U+${code}), first on line 2`), code);
    }
  });
});

describe("the changed parts of two texts", () => {
  const lines = (from, to) => numbered(to - from + 1, (index) => `line ${from + index}`);

  it("keeps ten lines around each change, and says where the new text goes on", () => {
    const before = lines(1, 100);
    const after = before.replace("line 20\n", "twenty\nand more\n").replace("line 70\n", "");
    const [start, middle, end] = [
      "9 unchanged lines, then line 10",
      "29 unchanged lines, then line 61",
      "20 unchanged lines",
    ];
    const framed = (first, second) => `⋯ ${start} ⋯\n${first}⋯ ${middle} ⋯\n${second}⋯ ${end} ⋯\n`;
    assert.deepEqual(changedParts(before, after), [
      framed(lines(10, 30), lines(60, 80)),
      framed(`${lines(10, 19)}twenty\nand more\n${lines(21, 30)}`, lines(60, 69) + lines(71, 80)),
    ]);
  });

  it("cuts only what both texts share", () => {
    const line = fc
      .tuple(fc.oneof(fc.nat(3), fc.nat(100_000)), fc.constantFrom("\n", "\r\n"))
      .map((pair) => pair.join(""));
    const splices = fc.array(fc.tuple(fc.nat(500), fc.nat(30), fc.array(line)), { maxLength: 4 });
    const original = fc.array(line, { maxLength: 500, size: "max" });
    const property = fc.property(original, splices, fc.constantFrom("", "end"), (old, changes, last) => {
      const before = old.join("");
      const after =
        changes.reduce((all, [at, count, added]) => all.toSpliced(at, count, ...added), old).join("") + last;
      const rows = after.split(/(?<=\n)/);
      const refilled = (part) =>
        part.replace(/⋯ (\d+) unchanged lines?(?:, then line (\d+))? ⋯\n/g, (_, count, next) => {
          const end = next ? next - 1 : rows.length;
          return rows.slice(end - count, end).join("");
        });
      assert.deepEqual(changedParts(before, after).map(refilled), [before, after]);
    });
    fc.assert(property, { seed: 4, numRuns: 200 });
  });
});
