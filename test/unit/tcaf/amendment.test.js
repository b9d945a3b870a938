import assert from "node:assert/strict";
import { fieldValue } from "../../../src/contract/revision.ts";
import { amend } from "../../../src/tcaf/amendment.ts";
import { readOutline } from "../../../src/tcaf/outline.ts";
import { contractWith, fixture } from "./fixtures.js";

const contract = readOutline(contractWith({ modify: "Modify: src/a.ts (the parser), src/b.ts" }));
const amendment = (changed, checks = "none") => `AMENDMENT REQUIRED — More is needed.

Task Contract — Amendment 1
Requested change: export the parser from src/c.ts
Contract fields changed:${changed}
Contract fields unchanged:
- Goal
- Modify: src/x.ts
Work already completed: src/y.ts
Checks added or repeated: ${checks}
State: WAITING FOR APPROVAL`;

describe("an amendment", () => {
  // What it says, the files afterwards, and the number of unresolved entries.
  const cases = [
    ["\n- Modify: add `src/c.ts`", "abc"],
    [" Modify: + src/c.ts", "abc"],
    [" Modify (add src/c.ts), Checks", "abc"],
    [" Goal, Modify (add `src/c.ts`)", "abc"],
    [" `Modify` now also includes `src/c.ts` and `src/d.ts`", "abcd"],
    [" add `src/c.ts` to Modify", "abc"],
    ["\n- **Modify**:\n  - src/c.ts (new)\n  - src/a.ts", "abc"],
    ["\nModify: src/c.ts", "abc"],
    ["\nModify:\n- add src/c.ts", "abc"],
    ["\n- Modify: a.ts, src/c.ts", "abc"],
    ["\n- Modify: src/a.ts, src/b.ts → src/a.ts, src/b.ts, src/c.ts", "abc"],
    ["\n- Create: src/c.ts", "abc"],
    ["\n- Modify: add src/c.ts; remove src/b.ts", "ac"],
    ["\n- Modify: drop `b.ts`", "a"],
    ["\n- Modify:\n  - Remove:\n    - src/b.ts", "a"],
    ["\n- Modify:\n  - Remove:\n    - src/b.ts\n  - Add:\n    - src/c.ts", "ac"],
    ["\n- Modify: src/b.ts — remove the old helper", "ab"],
    ["\n- Modify: remove src/b.ts (the old helper only)", "ab", 1],
    ["\n- Modify: remove src/b.ts (no longer needed)", "a"],
    ["\n- Modify: unchanged", "ab"],
    ["\n- Forbidden: add src/c.ts", "ab"],
    ["\n- Allowed: modify src/c.ts", "ab"],
    ["\n- Modify: remove the helper from src/b.ts", "ab", 1],
    ["\n- Modify: remove src/z.ts", "ab", 1],
    ["\n- Modify: do not add src/c.ts", "ab", 1],
    ["\n- Modify: src/b.ts → src/c.ts", "ab", 1],
    ["\n- Modify: add the related tests", "ab", 1],
    [" Modify, Allowed", "ab", 1],
  ];
  for (const [changed, letters, unresolved = 0] of cases) {
    it(`${JSON.stringify(changed)} leaves ${letters}`, () => {
      const { entries } = amend(contract, amendment(changed));
      const paths = entries.flatMap((entry) => entry.path ?? []);
      assert.deepEqual(
        paths,
        [...letters].map((letter) => `src/${letter}.ts`),
      );
      assert.equal(entries.length - paths.length, unresolved);
      assert.equal(entries[0].change, "the parser");
    });
  }

  it("takes the action from Create and Delete, and keeps what is said of the file", () => {
    const { entries } = amend(contract, amendment("\n- Create: src/c.ts — the export\n- Delete: b.ts"));
    assert.deepEqual(
      entries.slice(1).map(({ path, action, change }) => [path, action, change]),
      [
        ["src/b.ts", "delete", ""],
        ["src/c.ts", "create", "the export"],
      ],
    );
  });

  it("adds checks once, and drops none", () => {
    const commandsAfter = (checks) =>
      amend(contract, amendment(" none", checks)).terms.checks.map((check) => check.command);
    assert.deepEqual(commandsAfter("repeat `npm test`; add `npm run lint`"), ["npm test", "npm run lint"]);
    assert.deepEqual(commandsAfter("repeat the existing checks"), ["npm test"]);
  });

  it("adds to criteria and prose, and records the request", () => {
    const changed =
      "\n- Acceptance criteria: add it is exported\n- Allowed: an export\n- Check mode: DEVELOPER_RUN → CI";
    const after = amend(readOutline(fixture("contract.md")), amendment(changed));
    assert.deepEqual(after.terms.criteria.slice(1), ["A date like 2031-02-30 is refused", "it is exported"]);
    assert.equal(after.terms.allowed, "- one new field and its tests\n- Amended: an export");
    assert.equal(after.checkMode, "CI");
    assert.equal(fieldValue(after, "Amendment 1"), "export the parser from src/c.ts");
  });
});
