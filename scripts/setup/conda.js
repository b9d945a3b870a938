import { rm } from "node:fs/promises";
import which from "which";
import { run } from "./processes.js";

export function findConda() {
  return ["micromamba", "mamba", "conda"].find((name) => which.sync(name, { nothrow: true }));
}

/** Makes `home` afresh, with these packages of conda-forge. */
export async function fromConda(conda, home, ...names) {
  await rm(home, { recursive: true, force: true });
  await run(conda, ["create", "-y", "-q", "-p", home, "--override-channels", "-c", "conda-forge", ...names]);
}
