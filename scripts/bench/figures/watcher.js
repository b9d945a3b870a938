import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { contract, files } from "../../../test/support/demo.js";
import { until } from "../../../test/support/editor/until.js";
import { alternately, clock } from "../sampling.js";

export async function measure(rig) {
  const root = rig.sample();
  const window = await rig.openWarm(root);
  let round = 0;

  async function settling() {
    rig.model.reset();
    rig.model.script({ hang: true });
    await window.execute("taskContract.importContract", { text: contract });
    await window.execute("taskContract.approve");
    await window.execute("taskContract.authorizeNext");
    await until("the step's request", () => rig.model.requests.length);
    const settled = window.evaluate(whenChanged);
    // Each write falls at another point between two of the extension's polls, and after the watcher's start.
    await sleep(100 + 90 * round++);
    const writtenAt = clock();
    appendFileSync(join(root, files[0].path), `// Written from outside, ${round}\n`);
    return (await settled) - writtenAt;
  }

  const [samples] = await alternately(rig.rounds(10), [settling]);
  const name = `Outside write to a settled step, slowest of ${samples.length}`;
  return [{ name, value: Math.max(...samples), unit: "ms", under: 1000 }];
}

function whenChanged(vscode) {
  const api = vscode.extensions.getExtension("task-contract.task-contract").exports;
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("The step was never settled.")), 30_000);
    const listener = api.onDidChange(() => {
      if (api.current().files[0].status !== "changed") return;
      listener.dispose();
      resolve(Number(process.hrtime.bigint()) / 1e6);
    });
  });
}
