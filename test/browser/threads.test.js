import assert from "node:assert/strict";
import { limits } from "../../src/limits.ts";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { until } from "../support/editor/until.js";
import { git, putFiles } from "../support/target.js";
import { edit, editOf, proposal } from "../support/task-rig.js";

const middle = "keep 1\nkeep 2\nkeep 3\n";
const text = (top, bottom) => `${top}\n${middle}${bottom}\n`;
const files = { "a.txt": text("top", "bottom"), "b (1).txt": "b\n", "c.txt": "c\n" };
const drafts = { "a.txt": text("first change", "second change"), "b (1).txt": "new b\n", "c.txt": "new c\n" };

describe("reviewing drafts in their diff", () => {
  const me = developer();
  const page = () => me.window.page;
  const look = (name) => process.env.TASK_CONTRACT_ALL_LOOKS && me.window.screenshot(`threads-${name}`);
  const idle = () => me.when(({ busy }) => !busy);
  const seesTabs = (...labels) => until(`the tabs ${labels}`, async () => `${await me.tabs()}` === `${labels}`);
  const line = (words) => page().locator(".editor.modified .view-line:visible", { hasText: words }).first();
  const thread = (words) => page().locator(".review-widget:visible", { hasText: words });
  const button = (within, name) => within.getByRole("button", { name }).filter({ visible: true }).first();
  const titleBar = () => page().locator(".editor-actions");
  const hasFocusInBox = () => page().evaluate(() => !!document.activeElement.closest(".review-widget .monaco-editor"));
  const draftOf = (path) =>
    me.window.evaluate((vscode, path) => {
      const isIt = ({ uri }) => uri.scheme === "task-contract-proposal" && uri.path.endsWith(`/${path}`);
      const document = vscode.workspace.textDocuments.findLast(isIt);
      return { text: document.getText(), isDirty: document.isDirty };
    }, path);
  const seesDraft = (path, text) =>
    until(`the saved draft of ${path}`, async () => !assert.deepEqual(await draftOf(path), { text, isDirty: false }));
  const isUnder = (words, lineText) =>
    until(`the thread to be under "${lineText}"`, async () => {
      const [above, box] = [await line(lineText).boundingBox(), await thread(words).boundingBox()];
      return Math.abs(box.y - above.y - above.height) < above.height;
    });

  async function drafted(paths = Object.keys(files)) {
    await editor.addSettings({ "taskContract.sessionsAtOnce": 4 });
    await me.reset();
    putFiles(me.root, files);
    git(me.root, "add", ".");
    git(me.root, "commit", "-m", "Add the files");
    me.model.respond(({ marker }) => proposal(drafts[marker.replace("WRITE ", "")]));
    const plan = {
      goal: "Change some files",
      files: paths.map((path) => editOf(path)),
      checks: [{ command: "node -v" }],
    };
    await me.approve(JSON.stringify(plan));
    await me.window.execute("taskContract.sidebar.focus");
    await until("the sidebar to have the focus", async () =>
      (await me.window.sidebar()).evaluate(() => document.hasFocus()),
    );
    await me.run("draftAll");
    await seesTabs(paths.length > 1 ? `Task Contract: drafts (${paths.length} files)` : `${paths[0]} (draft)`);
    await line("first change").waitFor();
    me.model.reset();
  }

  async function openBox(words) {
    await line(words).hover();
    const { y, height } = await line(words).boundingBox();
    const { x } = await page().locator(".editor.modified .comment-range-glyph:visible").first().boundingBox();
    await page().mouse.click(x + 2, y + height / 2);
    await until("the box to have the focus", hasFocusInBox);
  }

  /** The model holds its reply back until the returned function is called. */
  function held(reply) {
    const { promise, resolve } = Promise.withResolvers();
    me.model.respond(() => promise.then(() => reply));
    return resolve;
  }

  it("takes comments from the gutter and the keyboard, and keeps a half-typed one while answers arrive", async () => {
    await drafted();
    await openBox("second change");
    await look("new");
    const hostile = "Why <b>this</b>? ![x](https://example.invalid/x.png) [run](command:taskContract.applyAll) $(zap)";
    await page().keyboard.insertText(hostile);
    await button(thread(""), "Add Comment").click();
    await thread("Not sent yet").getByText(hostile).waitFor();
    assert.equal(await thread("Why").locator(".comment-body :is(a, img, b, .codicon)").count(), 0);
    await look("pending");

    const answer = held(
      proposal({ ...edit("first change", "zero\nfirst change"), answers: ["It is needed.\n  Really."] }),
    );
    await button(thread("Why"), "Send Comments").click();
    await thread("Sent, waiting").waitFor();
    await openBox("new b");
    await page().keyboard.type("Half");
    answer();
    await thread("Answered").getByText("It is needed.").waitFor();
    await idle();
    await line("zero").waitFor();
    await page().keyboard.type(" typed");
    await look("answered");
    await page().keyboard.press("ControlOrMeta+Enter");
    await thread("Not sent yet").getByText("Half typed").waitFor();
    assert.equal(await page().locator(".part.panel:visible").count(), 0, "the Comments panel stays shut");
    await seesTabs("Task Contract: drafts (3 files)");
    await isUnder("Why", "second change");
    await isUnder("Half typed", "new b");
    await until("the focus to be back in the draft", () =>
      page().evaluate(() => document.activeElement.closest(".monaco-editor")?.textContent.includes("Half typed")),
    );
  });

  it("brings the threads back after a reload in mid-session, and after another task", async () => {
    held("Never");
    await button(titleBar(), "Send Comments").click();
    await thread("Sent, waiting").waitFor();
    await me.window.reload();
    await thread("No answer came").getByText("Half typed").waitFor();
    await isUnder("Why", "second change");
    await me.window.setTheme("light");
    await look("reloaded");
    await me.window.setTheme("dark");

    const { id } = await me.window.current();
    await me.run("importContract", { text: JSON.stringify({ goal: "Another", files: [editOf("c.txt")] }) });
    await seesTabs();
    const history = me.window.page.getByRole("button", { name: "History Section" });
    await history.click();
    await me.window.page
      .getByRole("treeitem", { name: /drafts to review/ })
      .first()
      .click();
    await thread("Answered").waitFor();
    assert.equal((await me.window.current()).id, id);
    await history.click();
    await button(thread("Answered"), "Resolve").click();
    await thread("Answered").waitFor({ state: "hidden" });
  });

  it("keeps the comment and the typing when a session fails, is stopped, or its draft is typed in", async () => {
    async function sent(reply, meanwhile) {
      const answer = held(reply);
      await me.run("sendComments");
      await thread("Sent, waiting").waitFor();
      await meanwhile?.();
      answer();
      await thread("No answer came").waitFor();
    }
    await sent({ status: 400, message: "No." });
    await sent(proposal("other\n"), () => me.run("stop"));
    await sent(proposal("other\n"), async () => {
      await line("new b").click();
      await page().keyboard.type(" mine");
      await until("the typing to arrive", async () => (await draftOf("b (1).txt")).text === "new b mine\n");
    });
    assert.equal((await draftOf("b (1).txt")).text, "new b mine\n");
  });

  it("commits with one command, closes the drafts, and offers a half-typed comment back", async () => {
    await openBox("first change");
    await page().keyboard.type("Too late");
    await until("the text to arrive", () =>
      me.window.evaluate(({ window }) =>
        window.visibleTextEditors.some(({ document }) => document.getText() === "Too late"),
      ),
    );
    await me.run("applyAndCommit", { message: "Mine" });
    await me.when(({ state }) => state === "COMMITTED");
    assert.deepEqual([git(me.root, "log", "-1", "--format=%s").trim(), me.read("b (1).txt")], ["Mine", "new b mine\n"]);
    await seesTabs();
    await button(page().locator(".notification-toast", { hasText: "Too late" }), "Copy").click();
    await until("the comment on the clipboard", async () => (await me.window.clipboard()) === "Too late");
  });

  it("drops a hunk from the hover, the line numbers, a new thread and the keyboard, and never writes it", async () => {
    await drafted();
    await line("keep 2").click();
    await page().keyboard.type(" mine");
    const typed = (top, bottom) => text(top, bottom).replace("keep 2", "keep 2 mine");
    const ways = [
      async () => {
        await line("second change").hover({ position: { x: 20, y: 8 } });
        await page().getByText("Drop this hunk").waitFor();
        await look("hover");
        await page().getByText("Drop this hunk").click();
      },
      async () => {
        await page()
          .locator(".editor.modified .line-numbers:visible", { hasText: "5" })
          .first()
          .click({ button: "right" });
        await page().getByRole("menuitem", { name: "Drop Hunk" }).click({ delay: 200 });
      },
      async () => {
        await line("second change").click({ button: "right" });
        await look("menu");
        await page().getByRole("menuitem", { name: "Drop Hunk" }).click({ delay: 200 });
      },
      async () => {
        await openBox("second change");
        await button(thread(""), "Drop Hunk").click();
      },
      async () => {
        await line("second change").click();
        await page().keyboard.press("ControlOrMeta+K");
        await page().keyboard.press("ControlOrMeta+Alt+D");
      },
    ];
    for (const drop of ways) {
      await drop();
      await seesDraft("a.txt", typed("first change", "bottom"));
      await me.run("restoreHunk", { path: "a.txt" });
      await seesDraft("a.txt", typed("first change", "second change"));
    }

    // The document is unsaved, and has had no time to follow the drop.
    await line("keep 2").click();
    await page().keyboard.type("!");
    await until("the typing to arrive", async () => (await draftOf("a.txt")).isDirty);
    await me.window.evaluate(
      ({ commands }, path) =>
        Promise.all([
          commands.executeCommand("taskContract.dropHunk", { path, line: 5 }),
          commands.executeCommand("workbench.action.files.saveAll"),
          commands.executeCommand("taskContract.applyAll"),
        ]),
      `${me.root}/a.txt`,
    );
    assert.equal(me.read("a.txt"), typed("first change", "bottom").replace("mine", "mine!"));
    await seesTabs();
    await me.run("undo");
    assert.equal(me.read("a.txt"), files["a.txt"]);
  });

  it("shows only what is unread after a session, with the answers that just came", async () => {
    await drafted();
    await button(titleBar(), "Mark File as Read").click();
    await me.window.pick("a.txt");
    await me.run("markRead", { path: "b (1).txt" });
    // The editor still takes the first file for the active one.
    await line("new c").click();
    await button(titleBar(), "Mark File as Read").click();
    await button(titleBar(), "Mark File as Unread").waitFor();
    const asked = me.run("comment");
    await page().getByText("Comment on line 1 of c.txt").waitFor();
    await page().locator(".quick-input-box input").fill("Why?");
    await page().keyboard.press("Enter");
    await asked;
    await me.run("comment", { path: "a.txt", line: 1, text: "Shorter" });
    me.model.respond(({ marker }) =>
      proposal(marker === "WRITE a.txt" ? { ...edit("first", "1st"), answers: ["Done."] } : { answers: ["No need."] }),
    );
    await me.run("sendComments");
    await seesTabs("Task Contract: drafts, unread or changed (2 files)");
    await isUnder("No need.", "new c");
    await isUnder("Done.", "1st change");
    await page()
      .locator(".editor.original .view-line, .line-delete .view-line", { hasText: "first change" })
      .first()
      .waitFor();
    await look("unread");
  });

  it("keeps a half-typed reply while its own draft is rewritten", async () => {
    await me.run("comment", { path: "a.txt", line: 5, text: "Shorter too" });
    const answer = held(proposal({ content: text("zero\n1st change", "2nd change"), answers: ["Also done."] }));
    await me.run("sendComments");
    await thread("Sent, waiting").waitFor();
    await button(thread("Done.").first(), "Reply").click();
    // The thread may still be moving to its line after the last answer, which takes the focus from it.
    await until("the box to have the focus", async () => {
      await thread("Done.").first().locator(".comment-form .monaco-editor").click();
      const scheme = await me.window.evaluate(({ window }) => window.activeTextEditor?.document.uri.scheme);
      return scheme === "comment" && hasFocusInBox();
    });
    await page().keyboard.type("Still");
    answer();
    await thread("Also done.").waitFor();
    await line("2nd change").waitFor();
    await idle();
    await look("reply");
    await page().keyboard.type(" here", { delay: 200 });
    await page().keyboard.press("ControlOrMeta+Enter");
    await thread("Not sent yet").getByText("Still here").waitFor();
    await line("keep 2").click();
    await isUnder("Also done.", "2nd change");
    await isUnder("Still here", "zero");
  });

  it("opens a thread, what is unread, or all drafts, from the sidebar", async () => {
    await (await me.window.sidebar()).getByText("Changed since you read it").click();
    const { original, modified } = await me.seesDiff("a.txt (draft, changed since read)");
    assert.deepEqual([original, modified], [drafts["a.txt"], text("zero\n1st change", "2nd change")]);
    await (await me.window.sidebar()).getByText("Shorter too").first().click();
    await me.seesDiff("a.txt (draft)");
    assert.equal(await me.window.evaluate(({ window }) => window.activeTextEditor.selection.active.line), 5);
    await thread("Also done.").waitFor();
    await look("thread");
    await me.click("Show what is unread");
    await me.seesDiff("a.txt (draft, changed since read)");
    await me.click("Show the diff");
    await until("all drafts", async () => (await me.tabs()).includes("Task Contract: drafts (3 files)"));
  });

  it("shows a finding in one file's diff, and keeps the text of a refused comment", async () => {
    await drafted(["a.txt"]);
    me.model.script("1. NOT MET — See below.\n- `a.txt:5` — Not asked for: a second change\nVerdict: FAIL");
    await me.run("validate");
    await thread("Second opinion").waitFor();
    await look("finding");
    await button(thread("Second opinion"), "Address This").click();
    await thread("Not sent yet").getByText("Address this.").waitFor();
    await button(thread("Not sent yet"), "Delete Thread").click();
    await thread("Second opinion").waitFor({ state: "hidden" });

    await me.run("comment", { path: "a.txt", line: 0, text: "x" });
    await page().locator(".notification-toast", { hasText: "comment got a wrong argument" }).waitFor();
    await me.window.execute("notifications.clearAll");
    await line("first change").click();
    await me.run("comment");
    await until("the box to have the focus", hasFocusInBox);
    const long = "x".repeat(limits.typedBytes + 1);
    await me.window.evaluate(async (vscode, long) => {
      const edit = new vscode.WorkspaceEdit();
      const { uri } = vscode.workspace.textDocuments.findLast(({ uri }) => uri.scheme === "comment");
      edit.insert(uri, new vscode.Position(0, 0), long);
      await vscode.workspace.applyEdit(edit);
    }, long);
    await button(thread(""), "Add Comment").click();
    await page().locator(".notification-toast", { hasText: "A typed text" }).waitFor();
    await thread("xxxx").waitFor();
    await me.run("abandon");
    await seesTabs();
  });

  it("does not take the note on a moved file for code", async () => {
    await editor.addSettings({ "files.associations": {} });
    await me.reset();
    const moves = ["format", "list"].map((name) => ({
      path: `lib/${name}.js`,
      action: "move",
      from: `src/${name}.js`,
      change: "",
    }));
    await me.approve(JSON.stringify({ goal: "Move two files", files: moves }));
    await me.run("draftAll");
    await idle();
    await me.run("applyAll");
    await me.run("showTaskDiff");
    const languages = await until("the notes", async () => {
      const found = await me.window.evaluate(({ workspace }) =>
        workspace.textDocuments
          .filter((each) => each.getText() === "Moved, with no change.")
          .map((each) => each.languageId),
      );
      return found.length === 4 && found;
    });
    await look("moved");
    assert.deepEqual([...new Set(languages)], ["plaintext"]);
  });
});
