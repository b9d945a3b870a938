import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { landlockLauncher } from "../../scripts/setup/landlock.js";
import { findCopy, findPlace } from "../../src/workspace/rehearsal/place.ts";
import { onStage } from "../../src/workspace/rehearsal/stage.ts";
import { makeTarget } from "./target.js";

const isLinux = process.platform === "linux";

/** The places that this platform has. */
export const places = isLinux ? ["sandbox", "copy"] : ["copy"];

/** Each way to make a sandbox, and each way to guard a copy. The second is how a bubblewrap before 0.10 is used. */
export const sandboxes = isLinux ? ["sandbox", "sandbox of two bubblewraps"] : [];
export const copies = ["copy", ...(isLinux ? ["copy under Landlock"] : []), "copy with no guard"];

export async function placeOf(name, root, { storage = "", ...access } = {}) {
  if (name.startsWith("sandbox")) {
    const place = await findPlace(root, { storage });
    assert.equal(place.kind, "sandbox", place.why);
    return {
      ...place,
      ...access,
      bubblewrap: { ...place.bubblewrap, ...(name !== "sandbox" && { hasOverlays: false }) },
    };
  }
  if (name === "copy") return findCopy({ storage }, "");
  const guard = name.endsWith("Landlock") ? { name: "Landlock", program: await landlockLauncher() } : undefined;
  return { kind: "copy", why: "", storage, guard };
}

/** Gives `use` a stage of `root` with these drafts (path: text, or null to delete), and `run(command, limits)` on it. */
export async function staged(
  name,
  root,
  drafts,
  use,
  { target, signal, commands, onChanged, onProgress, ...rest } = {},
) {
  const files = Object.entries(drafts).map(([path, text]) => [
    path,
    text === null ? null : { bytes: Buffer.from(text) },
  ]);
  signal ??= new AbortController().signal;
  const wish = {
    place: await placeOf(name, root, rest),
    drafts: new Map(files),
    signal,
    commands,
    onChanged,
    onProgress,
  };
  return onStage(makeTarget(root, target), wish, (stage) =>
    use({ ...stage, run: (command, more) => stage.run(command, { signal, ms: 600_000, onOutput() {}, ...more }) }),
  );
}

/** Call it inside `describe`. The result sets variables until the end of the test. */
export function useVariables() {
  const earlier = [];
  afterEach(() => {
    for (const [name, value] of earlier.splice(0).reverse()) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  });
  return (variables) => {
    earlier.push(...Object.keys(variables).map((name) => [name, process.env[name]]));
    Object.assign(process.env, variables);
  };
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
