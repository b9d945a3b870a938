import assert from "node:assert/strict";
import fc from "fast-check";
import { amend } from "../../../src/tcaf/amendment.ts";
import { parseContract } from "../../../src/tcaf/contract.ts";
import { readEnvelope, withMarker } from "../../../src/tcaf/envelope.ts";
import { readOutline } from "../../../src/tcaf/outline.ts";
import { parseReply } from "../../../src/tcaf/reply.ts";
import { parseReview } from "../../../src/tcaf/review.ts";
import { checksOf, contractWith, reprinted, withChecks, withFiles } from "./fixtures.js";

const holds = (...args) =>
  fc.assert(fc.property(...args), { seed: 4, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) });
const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength, size: "max" }).map((chosen) => chosen.join(""));

const MARKS = [..."`*_\\/()[]{}|<>#:;,.-—、：\"' $&", "**", "```", " - ", " and "];
const WORDS = ["a", "src/a.ts", "b.py", "none", "not", "npm test", "文档", "\u202F", "Makefile", "Modify", "add "];
const STARTS = ["\n", "\n\n", "\r\n", "\n- ", "\n  - ", "\n1. ", "\n## ", "\n```\n", "\n|-|-|\n", "\n  "];
const LABELS = ["Modify", "Checks", "Goal", "Forbidden", "Create", "Risk", "Contract fields changed"];
const line = joined([...MARKS, ...WORDS], 8);
const soup = joined([...MARKS, ...WORDS, ...STARTS, ...LABELS.map((label) => `\n${label}: `), "\nBLOCKED — "], 40);

function readAll(text) {
  const contract = parseContract(text);
  readOutline(text);
  for (const operation of ["task", "adopt", "plan"]) parseReply(text, operation);
  parseReview(text, ["one"]);
  readEnvelope(text);
  amend(readOutline(contractWith()), text);
  return contract;
}

describe("for any text", () => {
  it("no reader throws, and lines lie inside the text", () => {
    holds(fc.oneof(soup, fc.string({ unit: "binary" })), (text) => {
      const { fields, entries, problems } = readAll(text);
      const count = text.split(/\r\n|[\r\n\u2028\u2029]/).length;
      for (const { line } of [...fields, ...entries, ...problems]) assert.ok(line >= 0 && line < count);
    });
  });

  it("chosen files read back exactly", () => {
    const path = line.filter((text) => text.trim() === text && text !== "");
    holds(soup, fc.uniqueArray(path, { maxLength: 4 }), (text, paths) => {
      const { entries } = parseContract(withFiles(contractWith() + text, paths));
      assert.deepEqual(
        entries.map((entry) => entry.path),
        paths,
      );
    });
  });

  it("chosen commands read back exactly, and a manual check stays manual", () => {
    const command = fc.option(
      line.filter((text) => text.trim()),
      { nil: undefined, freq: 2 },
    );
    holds(soup, fc.record({ text: line, command }), (text, check) => {
      const checks = checksOf(withChecks(contractWith() + text, [check]));
      assert.deepEqual(
        checks.map((found) => found.command),
        [check.command],
      );
    });
  });

  it("what we print reads back with the same files and commands", () => {
    const grants = (text) => [
      parseContract(text).entries.flatMap((entry) => entry.path ?? []),
      checksOf(text).flatMap((check) => check.command ?? []),
    ];
    holds(soup, (text) => {
      assert.deepEqual(grants(reprinted(text)), grants(text));
    });
  });

  it("a marker replaces the last one, and the envelope stays", () => {
    holds(soup, line, (text, path) => {
      const marked = withMarker(withMarker(text, { step: "WRITE", path }), { step: "VALIDATE" });
      assert.equal(marked, withMarker(text, { step: "VALIDATE" }));
      assert.ok(marked.startsWith(text));
    });
  });
});

// Work that grew with the square of these inputs would take hours.
describe("a megabyte of", () => {
  const units = [" ", "`", "(", "**a ", "a.ts, ", "a.ts — b, ", "- a.ts\n", "Modify: a.ts\n", "> # a\nb\n", "```\n"];
  for (const unit of units) {
    it(`${JSON.stringify(unit)} is read to its end`, () => {
      const filler = unit.repeat(2 * Math.floor(2 ** 18 / unit.length));
      const contract = readOutline(`Modify: x${filler}y\nChecks: x${filler}y\n\`\`\`\n\`\`\`\nStop: here`);
      assert.ok(contract.fields.some((field) => field.value.includes("here")));
    });
  }
});
