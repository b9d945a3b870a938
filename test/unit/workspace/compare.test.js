import assert from "node:assert/strict";
import { applyPatch } from "diff";
import fc from "fast-check";
import { changedParts, compare } from "../../../src/text/compare.ts";

const numbered = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const warnings = async (before, after) => (await compare("f", before, after)).warnings.join("\n");
const counts = ({ added, removed }) => [added, removed];

describe("comparing two texts", () => {
  it("gives counts and a unified diff with LF endings", async () => {
    assert.deepEqual(await compare("f.txt", "a\r\nb\r\n", "a\r\nB\r\nc"), {
      added: 2,
      removed: 1,
      patch: "--- a/f.txt\n+++ b/f.txt\n@@ -1,2 +1,3 @@\n a\n-b\n+B\n+c\n\\ No newline at end of file\n",
      warnings: [],
    });
    assert.deepEqual(counts(await compare("f", "a\n", "a\r\n")), [1, 1]);
    assert.equal((await compare("f", "a", "a")).patch, "");
  });

  it("gives a patch that turns one random text into the other", async () => {
    const line = fc.oneof(fc.nat(3), fc.nat(100_000));
    const lines = fc.array(fc.oneof(line, fc.nat(3)), { maxLength: 700, size: "max" });
    const repeats = fc.array(fc.nat(3), { maxLength: 700, size: "max" });
    const splices = fc.array(fc.tuple(fc.nat(700), fc.nat(250), fc.oneof(fc.array(line), repeats)), { maxLength: 4 });
    const property = fc.asyncProperty(fc.oneof(lines, repeats), splices, async (original, changes) => {
      const result = changes.reduce((all, [at, count, added]) => all.toSpliced(at, count, ...added), original);
      const [before, after] = [original.join("\n"), result.join("\n")];
      const { patch, added, removed } = await compare("f", before, after);
      assert.equal(patch ? applyPatch(before, patch) : before, after);
      assert.deepEqual(
        [added, removed],
        [/^\+\d/gm, /^-\d/gm].map((row) => patch.match(row)?.length ?? 0),
      );
    });
    await fc.assert(property, { seed: 3, numRuns: 200 });
  });

  it("stays exact for small changes in a long file, repetitive or not", async () => {
    for (const middle of [numbered(50_000, (line) => line), numbered(50_000, (line) => line % 2)]) {
      assert.deepEqual(
        counts(await compare("f", `a\n${middle}m\n${middle}z\n`, `A\nB\n${middle}${middle}Z\n`)),
        [3, 3],
      );
    }
  });

  it("cuts a long patch and says so", async () => {
    const result = await compare(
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
    it(`warns of ${line.trim()}`, async () => {
      assert.match(await warnings("f1\nf2\nf3\n", `f1\n${line}\n`), /Line 2 .*placeholder.*2 lines are removed/);
    });
  }

  it("does not warn of ordinary code and writing", async () => {
    for (const line of [
      ...["const { a, ...rest } = b;", "  ...existing,", "    ...", "// Keep the existing order.", "// f(...rest)"],
      ...["👩‍💻 ❤️ 1️⃣", "می\u200cخواهم", "文档 é\t"],
    ]) {
      assert.equal(await warnings("a\nb\n", `a\n${line}\n`), "", line);
    }
    assert.equal(await warnings("// ... rest\n", "  // ... rest\n"), "");
    assert.equal(await warnings("a\u200b = 1\n", "a\u200b = 2\n"), "");
  });

  it("warns of a large deletion", async () => {
    assert.match(await warnings(numbered(40, String), "0\n"), /39 of the file's 40 lines are removed/);
    assert.equal(await warnings(numbered(40, String), numbered(30, String)), "");
  });

  it("warns of added invisible characters", async () => {
    for (const code of ["202E", "2066", "200B", "200D", "FEFF", "00AD", "001B", "3164", "E0041"]) {
      const found = await warnings("a\nb\n", `a\nb${String.fromCodePoint(Number.parseInt(code, 16))}\n`);
      assert.ok(found.includes(`(U+${code}), first on line 2`), code);
    }
  });
});

describe("the changed parts of two texts", () => {
  const lines = (from, to) => numbered(to - from + 1, (index) => `line ${from + index}`);

  it("keeps ten lines around each change, and says where the new text goes on", async () => {
    const before = lines(1, 100);
    const after = before.replace("line 20\n", "twenty\nand more\n").replace("line 70\n", "");
    const [start, middle, end] = [
      "9 unchanged lines, then line 10",
      "29 unchanged lines, then line 61",
      "20 unchanged lines",
    ];
    const framed = (first, second) => `⋯ ${start} ⋯\n${first}⋯ ${middle} ⋯\n${second}⋯ ${end} ⋯\n`;
    assert.deepEqual(await changedParts(before, after), [
      framed(lines(10, 30), lines(60, 80)),
      framed(`${lines(10, 19)}twenty\nand more\n${lines(21, 30)}`, lines(60, 69) + lines(71, 80)),
    ]);
  });

  it("cuts only what both texts share", async () => {
    const line = fc
      .tuple(fc.oneof(fc.nat(3), fc.nat(100_000)), fc.constantFrom("\n", "\r\n"))
      .map((pair) => pair.join(""));
    const splices = fc.array(fc.tuple(fc.nat(500), fc.nat(30), fc.array(line)), { maxLength: 4 });
    const original = fc.array(line, { maxLength: 500, size: "max" });
    const property = fc.asyncProperty(original, splices, fc.constantFrom("", "end"), async (old, changes, last) => {
      const before = old.join("");
      const after =
        changes.reduce((all, [at, count, added]) => all.toSpliced(at, count, ...added), old).join("") + last;
      const rows = after.split(/(?<=\n)/);
      const refilled = (part) =>
        part.replace(/⋯ (\d+) unchanged lines?(?:, then line (\d+))? ⋯\n/g, (_, count, next) => {
          const end = next ? next - 1 : rows.length;
          return rows.slice(end - count, end).join("");
        });
      assert.deepEqual((await changedParts(before, after)).map(refilled), [before, after]);
    });
    await fc.assert(property, { seed: 4, numRuns: 200 });
  });
});
