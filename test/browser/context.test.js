import assert from "node:assert/strict";
import { settingsFor } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { until } from "../support/editor/until.js";
import { putFiles } from "../support/target.js";
import { call, editOf, submission } from "../support/task-rig.js";

describe("pointing at things, and asking", () => {
  const me = developer({ settings: (model) => ({ ...settingsFor(model), "files.associations": {} }) });
  const look = (name) => process.env.TASK_CONTRACT_ALL_LOOKS && me.window.screenshot(name);
  const box = async () => (await me.window.sidebar()).getByLabel("Request", { exact: true });
  const seesChip = async (name) => (await me.button(`Remove ${name}`)).waitFor();

  /** Types `@query`, and takes the row with this text by keyboard. */
  async function mention(query, row) {
    const [frame, area] = [await me.window.sidebar(), await box()];
    const options = frame.getByRole("option");
    await area.pressSequentially(` @${query}`);
    await until(
      `the completion ${row}`,
      async () => {
        await area.press("Backspace");
        await area.press(query.at(-1));
        await me.window.page.waitForTimeout(500);
        return (await options.allInnerTexts()).some((text) => text.includes(row));
      },
      90_000,
    );
    await look(`mention-${query}`);
    assert.deepEqual(await me.window.axe(), []);
    const at = (await options.allInnerTexts()).findIndex((text) => text.includes(row));
    for (let step = 0; step < at; step++) await area.press("ArrowDown");
    await area.press("Enter");
  }

  const give = async (type, files, uri) =>
    (await box()).evaluate(
      (area, [type, files, uri]) => {
        const data = new DataTransfer();
        for (const [name, kind, text] of files) data.items.add(new File([text], name, { type: kind }));
        if (uri) data.setData("text/uri-list", uri);
        const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
        area.dispatchEvent(type === "paste" ? new ClipboardEvent(type, options) : new DragEvent(type, options));
      },
      [type, files, uri],
    );

  it("attaches files, a selection, a symbol, a terminal's output and a picture, and refuses a secret", async () => {
    putFiles(me.root, { ".env": "KEY=1\n" });
    // Only a command that runs after activation is heard.
    await me.window.current();
    await me.window.evaluate(async (vscode, root) => {
      const terminal = vscode.window.createTerminal();
      terminal.show(true);
      await new Promise((resolve) => vscode.window.onDidChangeTerminalShellIntegration(resolve));
      // A command that is sent before the shell's first prompt is reported with no output, as can be an instant one.
      for (let output = ""; !output.includes("Boo2m"); ) {
        for await (const text of terminal.shellIntegration.executeCommand("sleep 0.5; echo Boo$((1+1))m").read())
          output += text;
      }
      await vscode.window.showTextDocument(vscode.Uri.file(`${root}/src/task.js`), {
        selection: new vscode.Range(0, 0, 2, 0),
      });
      await vscode.commands.executeCommand("taskContract.addToRequest", vscode.Uri.file(`${root}/README.md`));
    }, me.root);
    await seesChip("README.md");
    await me.type("Request", "What do these do?");
    await mention("form", "src/format.js");
    await mention("sel", "Selection");
    await mention("term", "Terminal output");
    await seesChip("the terminal's output");
    await mention("createTa", "createTask");
    await give("paste", [["image.png", "image/png", "PNG"]]);
    await give("drop", [], `file://${me.root}/package.json`);
    await give("drop", [[".env", "", "KEY=1"]]);
    await me.sees(".env may hold secrets");
    await look("chips");
    assert.deepEqual(await me.window.axe(), []);
    await me.click("Remove README.md");

    const answer =
      '## It\n\nSee `src/format.js:3`, **not** <img src=x onerror="1"> ![pic](http://x.invalid/a.png) or [this](command:taskContract.abandon).';
    me.model.script(answer);
    await me.click("Inspect and propose a contract");
    await me.sees("Answered");
    const [{ system, prompt, body }] = me.model.requests;
    assert.deepEqual(
      [...system.matchAll(/^# The developer points at (.*)/gm)].map(([, name]) => name),
      [
        "src/format.js",
        "src/task.js:1-2",
        "the terminal's output",
        "createTask in src/task.js",
        "image.png",
        "package.json",
      ],
    );
    assert.match(system, /Boo2m/);
    assert.match(prompt, /What do these do\? src\/format\.js\s+createTask/);
    assert.ok(JSON.stringify(body).includes(btoa("PNG")));
  });

  it("draws the answer as inert Markdown, whose places open", async () => {
    const frame = await me.window.sidebar();
    await look("answer");
    assert.deepEqual(
      [await frame.locator(".markdown strong").innerText(), await frame.locator("img, a").count()],
      ["not", 0],
    );
    assert.deepEqual(await me.window.axe(), []);
    await me.click("src/format.js:3");
    const place = (vscode) =>
      `${vscode.window.activeTextEditor?.document.uri.path}:${vscode.window.activeTextEditor?.selection.start.line}`;
    await until("the line", async () => (await me.window.evaluate(place)).endsWith("src/format.js:2"));
  });

  it("gives INSPECT a name's uses from the language server, but none in a hidden file", async () => {
    const use = 'import { createTask } from "./task.js";\ncreateTask();\n';
    putFiles(me.root, { "src/other.js": use, "src/hidden.js": use, ".clineignore": "hidden.js\n" });
    async function found(vscode, root) {
      // Without a project file, the server knows only the files that have been shown.
      for (const name of ["other", "hidden"])
        await vscode.window.showTextDocument(vscode.Uri.file(`${root}/src/${name}.js`), { preview: false });
      const at = [vscode.Uri.file(`${root}/src/task.js`), new vscode.Position(2, 20)];
      return (await vscode.commands.executeCommand("vscode.executeReferenceProvider", ...at)).some(({ uri }) =>
        uri.path.endsWith("hidden.js"),
      );
    }
    await until("the language server to know the project", () => me.window.evaluate(found, me.root), 90_000);
    me.model.script(
      call("find_references", { path: "src/task.js", name: "createTask" }),
      submission([editOf("src/task.js")]),
    );
    await me.type("Ask more, or say what to change", "Then rename createTask");
    await me.click("Send");
    await me.sees("Review the contract");
    await look("contract-after-answer");
    const result = me.model.requests.at(-1).toolResults.at(-1);
    assert.match(result, /Defined in.*\nsrc\/task\.js: \d+\n[\s\S]*src\/other\.js: 1, 2/);
    assert.doesNotMatch(result, /hidden/);
  });
});
