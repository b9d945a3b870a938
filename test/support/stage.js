import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { findPlace } from "../../src/workspace/rehearsal/place.ts";
import { onStage } from "../../src/workspace/rehearsal/stage.ts";
import { makeTarget } from "./target.js";

/** The places that this platform has. */
export const places = process.platform === "linux" ? ["sandbox", "copy"] : ["copy"];

/** Gives `use` a stage of `root` with these drafts (path: text, or null to delete), and `run(command, limits)` on it. */
export async function staged(kind, root, drafts, use, { target, network = false, storage = "", signal } = {}) {
  const place = kind === "copy" ? { kind, why: "" } : await findPlace(root, { network, storage });
  assert.equal(place.kind, kind, place.why);
  const files = Object.entries(drafts).map(([path, text]) => [
    path,
    text === null ? null : { bytes: Buffer.from(text) },
  ]);
  signal ??= new AbortController().signal;
  return onStage(makeTarget(root, target), { place, drafts: new Map(files), signal }, (stage) =>
    use({ ...stage, run: (command, more) => stage.run(command, { signal, ms: 600_000, onOutput() {}, ...more }) }),
  );
}

/** The stages of this process that are still on the disk. */
export const stageFolders = (pid = process.pid) =>
  [tmpdir(), "/dev/shm"]
    .filter(existsSync)
    .flatMap((parent) => readdirSync(parent))
    .filter((name) => name.startsWith(`task-contract-rehearsal-${pid}-`));

/** A command that runs until it is ended, and whether any process still runs it. */
export function sleeper() {
  const command = `sleep 600.${process.pid}${performance.now().toFixed(0)}`;
  const table = () => execFileSync("ps", ["-A", "-o", "args="], { encoding: "utf8" }).split("\n");
  return { command, count: () => table().filter((line) => line.trim() === command).length };
}
