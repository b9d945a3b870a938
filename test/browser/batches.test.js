import assert from "node:assert/strict";
import { developer } from "../support/editor/developer.js";
import { putFiles } from "../support/target.js";
import { blame, edit, editOf, proposal, submission, tree } from "../support/task-rig.js";

describe("batches, by clicks", () => {
  const me = developer();
  const look = (name) => process.env.TASK_CONTRACT_ALL_LOOKS && me.window.screenshot(name);

  it("moves a file and leaves a shim, mends a failed command, undoes it all and brings the drafts back", async () => {
    const make = `const fs = require("fs");
      if (!fs.readFileSync("package.json", "utf8").includes("2.0.0")) { console.log("No such version."); process.exit(1); }
      fs.writeFileSync("versions.txt", "2.0.0\\n");`;
    putFiles(me.root, { "make.cjs": make });
    const before = tree(me.root);
    const { version } = JSON.parse(me.read("package.json"));
    const shim = 'export * from "./view/format.js";\n';
    me.model.script(
      submission([
        { path: "src/view/format.js", action: "move", from: "src/format.js", change: "" },
        { path: "src/format.js", action: "create", change: "Export the moved file again" },
        editOf("package.json", "Raise the version"),
        { path: "versions.txt", action: "generate", change: "", command: "node make.cjs" },
      ]),
      proposal(shim),
      proposal(edit(version, "2.0")),
      blame("package.json"),
      proposal(edit('"2.0"', '"2.0.0"')),
    );
    await me.run("new", { request: "Move the formatting to src/view, and raise the version" });
    await me.sees("Review the contract");
    await look("shim-contract");
    await me.click("Approve and draft all");
    await me.sees("4 drafts to review");
    await look("shim-drafts");
    await me.click("Apply and run the command");
    await me.sees("No such version.");
    await look("failed-command");
    assert.deepEqual(await me.window.axe(), []);
    await me.click("Fix");
    await me.sees("2 drafts to review");
    await me.click("Apply and run the command");
    await me.sees("Ready to accept");
    const after = tree(me.root);
    assert.deepEqual([after["src/format.js"], after["src/view/format.js"]], [shim, before["src/format.js"]]);

    await me.click("Undo 4 files");
    await me.sees("Bring back the drafts");
    await look("undone");
    assert.deepEqual(tree(me.root), before);
    await me.click("Bring back the drafts");
    await me.click("Apply and run the command");
    await me.sees("Ready to accept");
    assert.deepEqual(tree(me.root), after);
  });
});
