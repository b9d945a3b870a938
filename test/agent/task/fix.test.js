import assert from "node:assert/strict";
import { git } from "../../support/target.js";
import { blame, editOf, proposal, tree, useRig } from "../../support/task-rig.js";

describe("task: Fix, and finishing in one move", () => {
  const rig = useRig();
  const test =
    'const sum = require("./sum.cjs") + require("./base.cjs");\nif (sum !== 2) throw new Error("got " + sum);\n';
  const files = { "sum.cjs": "module.exports = 0;\n", "base.cjs": "module.exports = 0;\n", "test.cjs": "" };
  const exporting = (n) => `module.exports = ${n};\n`;

  async function checked(sum, options) {
    const w = await rig.project({ files, git: true, ...options });
    await w.agree([editOf("test.cjs"), editOf("sum.cjs")], { checks: [{ command: "node test.cjs" }] });
    await w.draft(test, exporting(sum));
    await w.act("applyAll", { goal: "check" });
    rig.model.reset();
    return w;
  }

  it("shows the output and the diffs, explains, and drafts the file that the model blames", async () => {
    const w = await checked(3);
    const before = tree(w.root);
    assert.equal(w.screen.next.primary.label, "Fix");
    rig.model.script(blame("sum.cjs"), proposal(exporting(2)));
    await w.click("Fix");
    const [diagnosis, write] = rig.model.requests;
    assert.match(diagnosis.system, /\+module\.exports = 3;[\s\S]*Error: got 3/);
    assert.ok(!JSON.stringify(diagnosis.body.tools).includes("propose_write"));
    assert.match(write.system, /Error: got 3[\s\S]*off by one[\s\S]*The change: Mend sum\.cjs/);
    assert.deepEqual([w.statuses, tree(w.root)], [["kept", "proposed"], before]);
    assert.equal(w.screen.section("What is wrong").paragraphs[0].text, "The sum is off by one.");
    assert.equal((await w.click("Apply and run the checks")).outcome, "PASS");
    assert.equal(w.screen.section("What is wrong"), undefined);
    await w.click("Undo `sum.cjs`");
    assert.deepEqual(tree(w.root), before);
  });

  it("offers a file outside the contract as an amendment, and drafts it only after that click", async () => {
    const w = await checked(1);
    rig.model.script(blame("base.cjs"), proposal(exporting(1)));
    assert.deepEqual([(await w.act("fix")).state, rig.model.requests.length], ["PROPOSED", 1]);
    await w.click(w.screen.next.primary.label);
    assert.deepEqual(w.statuses, ["kept", "kept", "proposed"]);
    assert.equal((await w.act("applyAll", { goal: "check" })).outcome, "PASS");
  });

  it("changes nothing where the model blames no file", async () => {
    const w = await checked(3);
    rig.model.script("Node is broken.");
    assert.equal((await w.act("fix")).outcome, "FAIL");
    assert.equal(w.screen.section("What is wrong").paragraphs[0].text, "Node is broken.");
  });

  it("works without tools", async () => {
    const w = await checked(3);
    w.settings.tools = "off";
    rig.model.script(JSON.stringify(blame("sum.cjs").calls[0].input), `\`\`\`\n${exporting(2)}\`\`\``);
    await w.act("fix");
    assert.deepEqual(w.statuses, ["kept", "proposed"]);
  });

  it("has nothing to fix after a pass, until a review finds fault", async () => {
    const w = await checked(2);
    await w.refuses(/nothing to fix/, "fix");
    rig.model.script("1. NOT MET — it is hard-coded\nVerdict: FAIL", blame("sum.cjs"), proposal(exporting("1 + 1")));
    await w.click("Get a second opinion");
    await w.click("Fix");
    assert.match(rig.model.requests[1].system, /A review found\n1\. NOT MET — it is hard-coded/);
    assert.deepEqual(w.statuses, ["kept", "proposed"]);
  });

  it("reopens the files that a review asks to change", async () => {
    const w = await checked(2);
    rig.model.script(blame("sum.cjs"));
    await w.click("Get a second opinion");
    assert.deepEqual([w.statuses, w.screen.next.primary.label], [["kept", "todo"], "Draft `sum.cjs`"]);
  });

  it("accepts and commits with a message in the repository's style", async () => {
    const w = await rig.project({ files, git: true });
    for (const subject of ["feat: add a sum", "fix(sum): mend it"])
      git(w.root, "commit", "--allow-empty", "-m", subject);
    await w.agree([editOf("sum.cjs")], { goal: "Correct the sum." });
    await w.draft(exporting(2));
    await w.act("applyAll");
    await w.controller.look(true);
    const { value } = w.screen.button("Accept and commit").ask;
    assert.equal((await w.click("Accept and commit", value)).state, "COMMITTED");
    assert.equal(git(w.root, "log", "-1", "--format=%B").trim(), "fix: correct the sum");
  });
});
