// node writer.js ROOT PATH SIZE [STEP]: one real write in a process that can be limited, or killed at that step.
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { fingerprint } from "../../src/workspace/files/snapshot.ts";
import { writeOne } from "./write-one.js";

const [root, path, size, fatalStep] = process.argv.slice(2);
const handle = await fs.open(process.execPath);
await handle.close();

let step = 0;
for (const [owner, names] of [
  [fs, ["link", "rename", "rm"]],
  [Object.getPrototypeOf(handle), ["writeFile", "truncate"]],
]) {
  for (const name of names) {
    const real = owner[name];
    owner[name] = async function (...args) {
      if (++step !== Number(fatalStep)) return real.apply(this, args);
      if (name === "writeFile") await real.call(this, args[0].subarray(0, 1));
      process.kill(process.pid, "SIGKILL");
    };
  }
}
syncBuiltinESMExports();

// By default this signal would end the process before the write could fail.
if (process.platform !== "win32") process.on("SIGXFSZ", () => {});
const expected = await fingerprint(root, path);
await writeOne({ root, path, expected, bytes: Buffer.alloc(Number(size), "x"), isUnsaved: () => false }).then(
  () => process.stdout.write("written"),
  (error) => process.stdout.write(error.message),
);
