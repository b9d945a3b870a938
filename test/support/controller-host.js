// node controller-host.js JSON: a stand-in for the extension host that dispatches one intent, and can be killed.
// It prints the outcome and stays. With `fatalStep` it kills itself in the middle of that change to the disk.
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { createAgent } from "../../src/agent/client.ts";
import { workerPath } from "./agent.js";
import { startController } from "./headless.js";

const { intent, fatalStep, stateDir, ...options } = JSON.parse(process.argv[2]);
const agent = createAgent({ workerPath, stateDir, log() {} });
const { controller } = await startController({ ...options, agent });

const handle = await fs.open(process.execPath);
await handle.close();
let step = 0;
for (const [owner, names] of [
  [fs, ["rename"]],
  [Object.getPrototypeOf(handle), ["write", "writeFile", "datasync"]],
]) {
  for (const name of names) {
    const real = owner[name];
    owner[name] = async function (...args) {
      if (++step !== fatalStep) return real.apply(this, args);
      if (name === "write") await real.call(this, args[0], 0, 20, args[3]);
      if (name === "writeFile") await real.call(this, args[0].subarray(0, 1));
      process.kill(process.pid, "SIGKILL");
    };
  }
}
syncBuiltinESMExports();

// By default this signal would end the process before a write past `ulimit -f` could fail.
if (process.platform !== "win32") process.on("SIGXFSZ", () => {});
const refusal = await controller.dispatch(intent);
if (intent.type === "authorize") agent.warm();
console.log(JSON.stringify({ refusal: refusal?.text, worker: agent.pid() }));
process.stdin.resume().on("end", () => process.exit());
