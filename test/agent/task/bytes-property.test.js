import assert from "node:assert/strict";
import fc from "fast-check";
import iconv from "iconv-lite";
import { nodeCodec } from "../../support/target.js";
import { useRig } from "../../support/task-rig.js";

const text = fc.string({ unit: fc.constantFrom(..."ab \t$&'\\\"é€©"), maxLength: 6 });
const line = fc.record({
  text,
  ending: fc.constantFrom("\n", "\r\n"),
  replacement: fc.option(fc.array(text, { maxLength: 3 }), { freq: 2 }),
});
const file = fc.record({
  lines: fc.array(line, { minLength: 1, maxLength: 8 }).filter((lines) => lines.some((each) => each.replacement)),
  finalNewline: fc.boolean(),
  encoding: fc.constantFrom("utf8", "utf8bom", "utf16le", "utf16be", "windows1252"),
  reversed: fc.boolean(),
});

describe("task: bytes, over random files and edits", function () {
  const { SEED = 1, RUNS = 25 } = process.env;
  this.timeout(RUNS * 10_000);
  const rig = useRig();

  it("changes no byte outside the edits, and undo restores the original", async () => {
    const property = fc.asyncProperty(file, async ({ lines, finalNewline, encoding, reversed }) => {
      const encode = (content) =>
        iconv.encode(content, encoding.replace("bom", ""), { addBOM: /bom|16/.test(encoding) });
      const ending = (i) => (i === lines.length - 1 && !finalNewline ? "" : lines[i].ending);
      // Each line has a number of its own to edit, between random text.
      const whole = (middle) => lines.map((each, i) => each.text + middle(each, i) + each.text + ending(i)).join("");
      const original = encode(whole((_, i) => `<${i}>`));
      const edits = lines.flatMap(({ replacement }, i) =>
        replacement ? { old_text: `<${i}>`, new_text: replacement.join("\n") } : [],
      );
      const inserted = ({ replacement }, i) => replacement?.join(ending(i) || (lines[i - 1]?.ending ?? "\n"));

      const codec = nodeCodec(encoding === "windows1252" ? encoding : "utf8");
      const w = await rig.approved({ files: { "f.txt": original }, target: { codec } });
      await w.write({ edits: reversed ? edits.toReversed() : edits });
      assert.deepEqual(w.read("f.txt", null), encode(whole((each, i) => inserted(each, i) ?? `<${i}>`)));
      await (await w.restart()).act("undo");
      assert.deepEqual(w.read("f.txt", null), original);
      await rig.closeWindows();
    });
    await fc.assert(property, { seed: Number(SEED), numRuns: Number(RUNS), endOnFailure: true });
  });
});
