import assert from "node:assert/strict";
import { settingsFor } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { git, putFiles } from "../support/target.js";
import { edit, editOf, proposal, submission } from "../support/task-rig.js";

const paths = Array.from({ length: 7 }, (_, at) => `notes/${at + 1}.txt`);
const text = (top, bottom) => `${top}\nkeep 1\nkeep 2\nkeep 3\n${bottom}\n`;
const format = `const fs = require("fs");
for (const name of fs.readdirSync("notes")) fs.writeFileSync("notes/" + name, fs.readFileSync("notes/" + name, "utf8").replace(/ +/g, " "));`;

describe("a review from the request to the commit", () => {
  const me = developer({
    settings: (model) => ({ ...settingsFor(model, "scripted", "auto"), "taskContract.sessionsAtOnce": 4 }),
  });
  const look = (name) => process.env.TASK_CONTRACT_ALL_LOOKS && me.window.screenshot(`loop-${name}`);
  /** In the diff, each of these is one click or one comment. */
  const inDiff = (command, argument) => me.run(command, argument).then(() => me.actions++);

  it("takes nine actions for seven files, three comments and a dropped hunk", async function () {
    // Anywhere else, the first rehearsal asks whether it may run in a copy.
    if (process.platform !== "linux") this.skip();
    putFiles(me.root, { ...Object.fromEntries(paths.map((path) => [path, text("top", "end")])), "format.cjs": format });
    git(me.root, "add", ".");
    git(me.root, "commit", "-m", "Add the notes");
    const entries = paths.map((path) => ({ ...editOf(path), needs: [] }));
    me.model.respond(({ marker, system }) => {
      if (marker === "INSPECT")
        return submission(entries, { format: "node format.cjs", checks: [{ command: "npm test" }] });
      const asked = system.includes("Act on these comments");
      return proposal(
        asked ? { ...edit("new top", "better  top"), answers: ["Done.", "It is."] } : text("new  top", "new end"),
      );
    });

    await me.run("new");
    await me.type("Request", "Bring the notes up to date");
    await me.click("Inspect and propose a contract");
    await me.click("Approve and rehearse");
    await me.sees("7 drafts to review: rehearsal passed");
    await me.window.page.locator(".editor.modified .view-line:visible", { hasText: "new top" }).first().waitFor();
    await inDiff("comment", { path: paths[0], line: 1, text: "Say it better." });
    await inDiff("comment", { path: paths[0], line: 5, text: "Is this needed?" });
    await inDiff("comment", { path: paths[1], line: 1, text: "Here too." });
    await inDiff("dropHunk", { path: paths[2], line: 5 });
    await me.sees("Send 3 comments");
    await look("comments");
    me.model.requests.length = 0;
    await me.click("Send 3 comments");
    await me.sees("7 drafts to review: rehearsal passed");
    await me.window.page.locator(".review-widget:visible", { hasText: "Done." }).first().waitFor();
    await look("answered");
    await me.click(/^Apply and commit/);
    // Another test in this profile may have left the habit of applying without a commit.
    if (me.menus) await me.click("Apply and commit");
    await me.sees("Committed as");
    await look("committed");

    assert.deepEqual([me.actions - me.menus, me.model.requests.length], [9, 2]);
    assert.deepEqual(
      paths.slice(1, 4).map((path) => git(me.root, "show", `HEAD:${path}`)),
      [text("better top", "new end"), text("new top", "end"), text("new top", "new end")],
    );
    await me.reset();
  });
});
