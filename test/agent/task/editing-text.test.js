import assert from "node:assert/strict";
import { contractText } from "../../../src/tcaf/print.ts";
import { editOf, submission, useRig } from "../../support/task-rig.js";

describe("task: editing the contract's text", () => {
  const rig = useRig();

  it("to add a check changes nothing else, so the drafts stay", async () => {
    const w = await rig.project({ files: { "f.txt": "f\n", "g.txt": "g\n" } });
    const files = [editOf("f.txt", "Write F.\nKeep the ending."), editOf("g.txt", "Write **G**")];
    const terms = { findings: "One.\n\n**Two.**", criteria: ["Both are\nupper case"], checks: [{ command: "exit 0" }] };
    rig.model.script(submission(files, terms));
    await w.act("new", { request: "Go" });
    await w.act("approve");
    await w.draft("F\n", "G\n");

    const [before] = w.task.revisions;
    await w.act("editContract", { text: `${contractText(before)}- \`npm test\`\n` });
    await w.act("approve");
    const checks = [...terms.checks, { command: "npm test" }];
    assert.deepEqual(w.task.revisions.at(-1).contract, { ...before.contract, checks });
    assert.deepEqual(w.statuses, ["proposed", "proposed"]);
  });
});
