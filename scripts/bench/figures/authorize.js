import assert from "node:assert/strict";
import { files } from "../../../test/support/demo.js";
import { until } from "../../../test/support/editor/until.js";
import { contractOn, editing } from "../../../test/support/replies.js";
import { putFiles } from "../../../test/support/target.js";
import { startDefaultCline, writePrompt } from "../default-cline.js";
import { alternately, arrivalOf, median, quiet } from "../sampling.js";

export async function measure(rig) {
  const { model } = rig;
  const root = rig.sample();
  const rounds = rig.rounds(12);
  const paths = Array.from({ length: rounds }, (_, index) => `src/module-${index}.js`);
  putFiles(root, Object.fromEntries(paths.map((path) => [path, `// To do: ${path}\n${files[0].before}`])));
  const cline = await startDefaultCline();
  const window = await rig.openWarm(root);
  await window.execute("taskContract.importContract", { text: contractOn(paths) });
  await window.execute("taskContract.approve");

  async function ours() {
    await quiet();
    model.reset();
    model.script(editing("To do", "Done"));
    const clickedAt = await window.evaluate(authorize);
    await until("the proposal", async () => (await window.current()).files.some(({ status }) => status === "proposed"));
    await window.diff();
    await window.execute("taskContract.apply");
    await window.execute("taskContract.keep");
    assert.equal(model.requests.length, 1);
    return arrivalOf(model.requests[0]) - clickedAt;
  }
  async function theirs() {
    await quiet();
    model.reset();
    model.script("Done.");
    const startedAt = await cline.session(root, model.baseUrl, writePrompt(files[0].path));
    return arrivalOf(model.requests[0]) - startedAt;
  }

  const [[first, ...later], [theirFirst, ...theirLater]] = await alternately(rounds, [ours, theirs]);
  cline.stop();
  const name = "Authorize to first model request";
  const common = { unit: "ms", against: "default session" };
  return [
    { name, value: median(later), baseline: median(theirLater), ...common },
    { name: `${name}, first in a new window`, value: first, baseline: theirFirst, ...common, ratio: 1 },
  ];
}

async function authorize(vscode) {
  const at = Number(process.hrtime.bigint()) / 1e6;
  await vscode.commands.executeCommand("taskContract.authorizeNext");
  return at;
}
