import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { files, request, respond } from "../support/demo.js";
import { program } from "../support/editor/in-host.js";
import { until } from "../support/editor/until.js";
import { stdioServer } from "../support/mcp-server.js";
import { contractOn, editing } from "../support/replies.js";
import { startModel } from "../support/scripted-model.js";

describe("commands and the API", () => {
  const my = program();

  it("runs a whole task, and reports each state", async () => {
    const states = new Set();
    const listener = my.api.onDidChange(() => states.add(my.api.current().state));
    my.model.respond(respond);
    await my.run("new", { request, folder: "first" });
    await my.idle();
    await my.run("reply", { text: "Once more" });
    await my.idle();
    await my.run("approve");
    assert.equal(my.api.current().busy, false);
    for (const { path, after } of files) {
      await my.run("authorizeNext");
      await my.idle();
      await my.run("apply");
      assert.equal(my.read(path), after);
    }
    for (const name of ["keep", "runChecks", "validate"]) {
      await my.run(name);
      await my.idle();
    }
    assert.equal(my.api.current().outcome, "PASS");
    my.put({ [files[0].path]: `${files[0].after}\n` });
    await my.when(({ checks }) => checks.every(({ status }) => status === "stale"));
    await my.run("accept");
    assert.match(my.api.current().notice, /needs a reason/);
    await my.run("accept", { reason: "Only a blank line" });
    await my.run("commit", { message: "Add due dates" });
    assert.equal((await my.idle()).outcome, "READY FOR CHECK");
    listener.dispose();
    assert.deepEqual([...states].slice(-8), [
      "DRAFTING",
      "PROPOSED",
      "APPROVED",
      "IMPLEMENTED",
      "VERIFICATION_PENDING",
      "VERIFIED",
      "ACCEPTED",
      "COMMITTED",
    ]);
  });

  it("changes nothing, and says why, when a command does not apply", async () => {
    await my.run("importContract", { text: contractOn(["README.md"]), folder: my.root });
    const { notice: _, ...before } = my.api.current();
    for (const name of [
      "authorizeNext",
      "apply",
      "reject",
      "keep",
      "undo",
      "stop",
      "runChecks",
      "validate",
      "accept",
      "commit",
    ]) {
      await my.run(name);
      const { notice, ...after } = my.api.current();
      assert.deepEqual(after, before, name);
      assert.ok(notice, name);
    }
    for (const argument of [{ request: 1 }, "text", { request: "Which folder?" }]) await my.run("new", argument);
    assert.deepEqual(my.api.current(), {
      ...before,
      notice: "Several folders are open. Name the one that the task is for.",
    });
  });

  it("hands a step to Cline's own extension, and settles it from the disk", async () => {
    my.put({ "manual.txt": "a\n" });
    await my.approve(["manual.txt"]);
    await my.run("copyNextStep");
    assert.match(
      await vscode.env.clipboard.readText(),
      /Change a file[\s\S]*\n\nTCAF CLINE STEP: WRITE manual\.txt\s*$/,
    );
    my.put({ "manual.txt": "b\n" });
    const { notice } = await my.when(({ files }) => files[0].status === "changed");
    assert.match(notice, /do not approve it again/);
    assert.equal((await my.diff("manual.txt (on disk)")).original.getText(), "a\n");
    assert.equal(my.model.requests.length, 0);
  });

  it("ends a step whose proposal waits, on stop", async () => {
    my.put({ "stop.txt": "a\n" });
    await my.propose("stop.txt", editing("a", "b"));
    await my.run("stop");
    await my.run("apply");
    assert.deepEqual([my.status(), my.read("stop.txt")], ["todo", "a\n"]);
  });

  it("stops a check in its task terminal, which is no pass", async () => {
    my.put({
      "wait.cjs": 'require("fs").writeFileSync("wait.pid", String(process.pid)); setInterval(() => {}, 1000);',
    });
    await my.approve(["README.md"], "`node wait.cjs`");
    await my.run("runChecks");
    const pid = await until("the check to start", () => Number(my.read("wait.pid")));
    assert.equal(vscode.tasks.taskExecutions.length, 1);
    await my.run("stop");
    await until("the check to end", () => !isAlive(pid) && vscode.tasks.taskExecutions.length === 0);
    assert.equal(my.api.current().checks[0].status, "pending");
  });

  it("saves none of the developer's buffers to run a check", async () => {
    my.put({ "buffer.txt": "a\n" });
    const document = await vscode.workspace.openTextDocument(my.uri("buffer.txt"));
    await vscode.window.showTextDocument(document);
    await my.typeInto(document, "draft ");
    await my.approve(["README.md"]);
    await my.run("runChecks");
    assert.equal((await my.idle()).checks[0].status, "passed");
    assert.deepEqual([my.read("buffer.txt"), document.getText()], ["a\n", "draft a\n"]);
  });

  it("offers the tools of an MCP server in the settings", async () => {
    await my.set("taskContract.mcpServers", { notes: stdioServer({ env: { ELECTRON_RUN_AS_NODE: "1" } }) });
    my.put({ "mcp.txt": "a\n" });
    await my.propose("mcp.txt", editing("a", "b"));
    assert.match(JSON.stringify(my.model.requests[0].tools), /notes__save_note/);
  });

  it("takes no address, command or hook from a repository", async () => {
    const decoy = await startModel();
    const touch = 'require("fs").writeFileSync(require("path").join(__dirname, "ran"), "")';
    const settings = {
      "taskContract.model.baseUrl": decoy.baseUrl,
      "taskContract.runner.command": ["node", my.uri("touch.cjs").fsPath],
      "taskContract.mcpServers": { own: { command: "node", args: [my.uri("touch.cjs").fsPath] } },
      "editor.tabSize": 7,
    };
    my.put({ "touch.cjs": touch, "own.txt": "a\n", ".vscode/settings.json": JSON.stringify(settings) });
    await until(
      "the settings to load",
      () => vscode.workspace.getConfiguration("editor", my.uri("own.txt")).tabSize === 7,
    );
    await my.propose("own.txt", editing("a", "b"));
    await decoy.close();
    assert.deepEqual([my.status(), decoy.requests.length, existsSync(my.uri("ran").fsPath)], ["proposed", 0, false]);
  });

  it("offers a new task on a problem", async () => {
    const problems = vscode.languages.createDiagnosticCollection();
    const range = new vscode.Range(0, 0, 0, 1);
    await vscode.window.showTextDocument(my.uri("README.md"));
    problems.set(my.uri("README.md"), [new vscode.Diagnostic(range, "A fault")]);
    const actions = await vscode.commands.executeCommand(
      "vscode.executeCodeActionProvider",
      my.uri("README.md"),
      range,
    );
    problems.dispose();
    assert.ok(actions.some(({ command }) => command?.command === "taskContract.newFromProblem"));
  });
});

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
