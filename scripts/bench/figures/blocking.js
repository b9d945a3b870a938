import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../../test/support/editor/until.js";
import { contractOn } from "../../../test/support/replies.js";
import { makeProject } from "../../../test/support/target.js";
import { alternately, MB, median } from "../sampling.js";
import { table, tableEdit } from "../workloads.js";

export async function measure(rig) {
  const rounds = rig.rounds(3);
  const text = table(5 * MB);
  // A file for each run, since the editor keeps a closed document for minutes.
  const paths = Array.from({ length: 2 * rounds }, (_, index) => `table-${index}.csv`);
  const root = makeProject({ ...Object.fromEntries(paths.map((path) => [path, text])) });
  const window = await rig.openWarm(root);

  async function longestBlock(work) {
    await window.evaluate(startWatch);
    await work(paths.pop());
    await window.execute("workbench.action.closeAllEditors");
    return window.evaluate(stopWatch);
  }
  const samplers = [
    () => longestBlock((path) => task(window, rig.model, path)),
    () => longestBlock((path) => plainDiff(window, join(root, path), text)),
  ];
  const [value, baseline] = (await alternately(rounds, samplers)).map(median);
  const name = "Longest block of the extension host, task on a 5 MB file";
  return [{ name, value, unit: "ms", baseline, against: "a plain diff of it" }];
}

async function task(window, model, path) {
  model.script(
    { calls: [{ name: "search_codebase", input: { queries: ["row-7,"] } }] },
    { calls: [{ name: "read_files", input: { files: [{ path }] } }] },
    contractOn([path]),
    tableEdit,
    "1. MET — the row is renamed.\n\nVerdict: PASS",
  );
  async function act(command, argument) {
    await window.execute(`taskContract.${command}`, argument);
    await until(`the end of ${command}`, async () => !(await window.current()).busy, 120_000);
    const title = { authorizeNext: "draft", apply: "on disk" }[command];
    if (title) await drawn(window, title);
  }
  await act("new", { request: "Rename a row" });
  for (const command of ["approve", "authorizeNext", "apply", "keep", "runChecks", "validate", "accept"]) {
    await act(command);
  }
  assert.equal((await window.current()).outcome, "PASS");
}

/** What the editor does by itself for such a task: it shows a diff of the file, and follows a change on disk. */
async function plainDiff(window, file, text) {
  const changed = text.replace("row-7,", "row-seven,");
  writeFileSync(`${file}.new`, changed);
  await window.evaluate(
    (vscode, file) =>
      vscode.commands.executeCommand("vscode.diff", ...[file, `${file}.new`].map((each) => vscode.Uri.file(each))),
    file,
  );
  await drawn(window, ".new");
  writeFileSync(file, changed);
  await sleep(1500);
}

/** Not `window.diff()`, whose copy of both texts would itself block the host. */
async function drawn(window, title) {
  await window.page.getByRole("tab", { name: title }).waitFor();
  await window.page.locator(".monaco-diff-editor .editor.modified .line-insert").first().waitFor({ state: "attached" });
  await sleep(500);
}

function startWatch() {
  globalThis.blocks = process.getBuiltinModule("node:perf_hooks").monitorEventLoopDelay({ resolution: 1 });
  globalThis.blocks.enable();
}

function stopWatch() {
  globalThis.blocks.disable();
  return globalThis.blocks.max / 1e6;
}
