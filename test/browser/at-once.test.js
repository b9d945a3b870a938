import assert from "node:assert/strict";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { until } from "../support/editor/until.js";
import { proposal } from "../support/task-rig.js";

describe("files and tasks at once", () => {
  const me = developer();
  const paths = ["src/format.js", "src/list.js", "src/task.js"];

  it("answers a question while three files are drafted, says when they are ready, and keeps an edit with its task", async () => {
    await editor.addSettings({ "taskContract.sessionsAtOnce": 4 });
    const held = Promise.withResolvers();
    me.model.respond(({ marker }) =>
      marker === "INSPECT" ? "It lists tasks." : held.promise.then(() => proposal("export {};\n")),
    );
    const files = paths.map((path) => ({ path, action: "edit", change: "Empty it.", needs: [] }));
    await me.run("importContract", { text: JSON.stringify({ goal: "Empty three files", files }) });
    await me.click("Approve and draft all");
    await me.sees("Drafting 3 files");
    await me.window.screenshot("at-once-drafting");

    await me.run("new", { request: "What does it do?" });
    await me.sees("It lists tasks.");
    held.resolve();
    const toast = me.window.page.locator(".notification-toast", { hasText: "needs you: 3 drafts to review" });
    await toast.waitFor();
    await me.window.screenshot("at-once-off-screen");
    await toast.getByRole("button", { name: "Open" }).click();
    await me.sees("3 drafts to review");

    const { id } = await me.window.current();
    await me.click("Show the diff");
    const typed = await until("a draft to type in", () =>
      me.window.evaluate(async (vscode) => {
        const document = vscode.workspace.textDocuments.findLast(
          ({ uri }) => uri.scheme === "task-contract-proposal" && uri.path.endsWith("list.js"),
        );
        const edit = new vscode.WorkspaceEdit();
        if (document) edit.insert(document.uri, new vscode.Position(0, 0), "// Mine\n");
        return document && (await vscode.workspace.applyEdit(edit)) && `${document.uri}`;
      }),
    );
    await me.run("new", { request: "And what else?" });
    await me.sees("And what else?");
    const save = (vscode, uri) => vscode.workspace.textDocuments.find((each) => `${each.uri}` === uri)?.save();
    await me.window.evaluate(save, typed);
    await me.run("openTask", { id });
    await me.sees("with your edits");
    await me.run("applyAll");
    assert.equal(me.read("src/list.js"), "// Mine\nexport {};\n");
  });
});
