import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { contract, files, respond } from "../../../test/support/demo.js";
import { until } from "../../../test/support/editor/until.js";
import { startDefaultCline, writePrompt } from "../default-cline.js";
import { alternately, arrivalOf, median } from "../sampling.js";

/** Lets the editor finish drawing, as it does while a person reads. */
const restMs = 700;

export async function measure(rig) {
  const { model } = rig;
  const root = rig.sample();
  const cline = await startDefaultCline();
  const window = await rig.openWarm(root);
  await window.execute("taskContract.importContract", { text: contract });
  await window.execute("taskContract.approve");

  async function ours() {
    await sleep(restMs);
    model.reset();
    model.respond(respond);
    const clickedAt = await window.evaluate(authorize);
    await until("the proposal", async () => (await window.current()).files[0].status === "proposed");
    await window.diff();
    await window.execute("taskContract.reject", { reason: "" });
    assert.equal(model.requests.length, 1);
    return arrivalOf(model.requests[0]) - clickedAt;
  }
  async function theirs() {
    await sleep(restMs);
    model.reset();
    model.script("Done.");
    const startedAt = await cline.session(root, model.baseUrl, writePrompt(files[0].path));
    return arrivalOf(model.requests[0]) - startedAt;
  }

  const [[first, ...later], [theirFirst, ...theirLater]] = await alternately(rig.rounds(12), [ours, theirs]);
  cline.stop();
  const name = "Authorize to first model request";
  const common = { unit: "ms", against: "default session" };
  return [
    { name, value: median(later), baseline: median(theirLater), ...common, ratio: 0.15 },
    { name: `${name}, first in a new window`, value: first, baseline: theirFirst, ...common, ratio: 1 },
  ];
}

async function authorize(vscode) {
  const at = Number(process.hrtime.bigint()) / 1e6;
  await vscode.commands.executeCommand("taskContract.authorizeNext");
  return at;
}
