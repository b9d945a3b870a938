import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startDefaultCline } from "../default-cline.js";
import { alternately, median } from "../sampling.js";
import { sampleEvents, storeTasks } from "../workloads.js";

const id = "task-contract.task-contract";

export async function measure(rig) {
  const events = await sampleEvents(rig);
  const editor = await rig.editor();
  const [fresh, used] = [rig.sample(), rig.sample()];
  await storeTasks(join(editor.dataDirectory, "User/globalStorage", id), used, 1000, events);
  let workers = 0;

  async function activation(folder) {
    const window = await rig.open(folder);
    assert.equal((await window.current())?.state, folder === used ? "IMPLEMENTED" : undefined);
    await sleep(500);
    if (window.workerPid()) workers++;
    const time = await window.evaluate(activationTime, id);
    await editor.closeWindows();
    return time;
  }
  async function importing() {
    const { importMs, stop } = await startDefaultCline();
    stop();
    return importMs;
  }

  const samplers = [() => activation(fresh), () => activation(used), importing];
  const [empty, full, baseline] = (await alternately(rig.rounds(3), samplers)).map(median);
  const common = { unit: "ms", baseline, against: "importing the SDK" };
  return [
    { name: "Activation", value: empty, ...common },
    { name: "Activation with 1,000 unfinished tasks", value: full, ...common },
    { name: "Workers started by activation", value: workers, atMost: 0 },
  ];
}

/** Loading the code, and `activate` until it resolves, by the editor's own marks. In between, it loads other extensions. */
function activationTime(_vscode, id) {
  const marks = globalThis.MonacoPerformanceMarks.getMarks();
  const at = (name) => marks.find((mark) => mark.name === `code/extHost/${name}/${id}`).startTime;
  const loading = at("didLoadExtensionCode") - at("willLoadExtensionCode");
  return loading + at("didActivateExtension") - at("willActivateExtension");
}
