import assert from "node:assert/strict";
import fc from "fast-check";
import { readOutline } from "../../../src/tcaf/outline.ts";
import { contractText, printContract } from "../../../src/tcaf/print.ts";

const MARKS = [
  ..."`*_\\/()[]{}|<>#:;,.-—\"' \t\u00A0\u2028",
  "**",
  "**bold**",
  "```",
  "~~~",
  " — ",
  "\u001B[1m",
  "\ud800",
];
const WORDS = ["a", "b.js", "./a.js", "none", "unchanged", "delete", "npm test", "`npm test`", " (manual)", "文档"];
const LINES = ["\n", "\n\n", "\r\n", "\n- ", "\n  - ", "\n> ", "\n## ", "\n```\n", "\n|-|-|\n", "\n```exact\n"];
const TRAPS = ["Modify: c.js", "\nModify: c.js", "\nChecks: `rm x`", "\nStop: here", "BLOCKED — ", "</think>"];

const text = fc.oneof(
  fc
    .array(fc.constantFrom(...MARKS, ...WORDS, ...WORDS, ...LINES, ...TRAPS), { maxLength: 6 })
    .map((pieces) => pieces.join("")),
  fc.string({ unit: "binary", maxLength: 4 }),
);
const filled = text.filter(Boolean);
const command = text.map((words) => words.replace(/[\r\n\u2028\u2029]/g, " ").trim()).filter(Boolean);
const check = fc.oneof(fc.record({ manual: filled }), fc.record({ command }));
const action = fc.constantFrom(
  ...["edit", "create", "delete"].map((action) => ({ action })),
  { action: "move", from: "old.js" },
  { action: "generate", command: "npm install" },
);
const file = (path) => fc.tuple(action, text).map(([action, change]) => ({ path, ...action, change }));
const contract = fc.record(
  {
    goal: text,
    findings: filled,
    allowed: filled,
    forbidden: filled,
    files: fc.tuple(file("a.js"), file("src/b.js")),
    criteria: fc.array(text, { maxLength: 3 }),
    // A check is known by its text, so two with the same text are one.
    checks: fc.uniqueArray(check, { maxLength: 3, selector: ({ manual, command }) => manual ?? command }),
  },
  { requiredKeys: ["goal", "files", "criteria", "checks"] },
);

const revisionOf = (contract) => ({
  contract,
  files: contract.files.map(({ path }) => path),
  unresolved: [],
  fields: [],
});

function printedAndRead(contract) {
  const { terms, entries } = readOutline(contractText(revisionOf(contract)));
  return { ...terms, files: entries.map(({ text, path, ...rest }) => ({ path: path?.replace(/^\.\//, ""), ...rest })) };
}

describe("a contract that is printed for editing", () => {
  it("reads back as the same value, whatever its texts are", () => {
    fc.assert(
      fc.property(contract, (given) => assert.deepEqual(printedAndRead(given), structuredClone(given))),
      { seed: 4, numRuns: Number(process.env.PROPERTY_RUNS ?? 200) },
    );
  });

  it("has a block only for a text that needs one, and a model is sent none", () => {
    const files = [
      { path: "a.js", action: "edit", change: "Add `due`" },
      { path: "b.js", action: "create", change: "Export **one** function.\nKeep it short." },
    ];
    const revision = revisionOf({ goal: "Add dates", files });
    const around = (item) => `Goal: Add dates\nModify:\n- \`a.js\` — Add \`due\`\n- \`b.js\` — ${item}\nChecks: none\n`;
    assert.equal(
      contractText(revision),
      around("create\n    ```exact\n    Export **one** function.\n    Keep it short.\n    ```"),
    );
    assert.equal(printContract(revision), around("create: Export **one** function. Keep it short."));
  });

  it("lists a move onto an existing file as a deletion and a move, and a new file at the old path as created", () => {
    const move = { path: "b.js", action: "move", from: "a.js", change: "" };
    const shim = { path: "a.js", action: "create", change: "Export b.js" };
    const given = { goal: "Replace b", files: [{ ...move, replaces: true }, shim] };
    assert.match(printContract(revisionOf(given)), /^- `b\.js` — delete\n- `b\.js` — move from `a\.js`$/m);
    assert.deepEqual(printedAndRead(given).files, [{ path: "b.js", action: "delete", change: "" }, move, shim]);
  });
});
