import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";

const pending = new Set();

process.on("exit", () => {
  for (const finish of [...pending].reverse()) finish();
});
// A signal's default action skips the exit event.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

/** Runs a synchronous action when this process ends, latest first. Call the result to run it now instead. */
export function atExit(action) {
  const finish = () => {
    if (pending.delete(finish)) action();
  };
  pending.add(finish);
  return finish;
}

/** A new directory, by its real path, that lasts as long as this process. */
export function scratchDirectory(name, parent = tmpdir()) {
  mkdirSync(parent, { recursive: true });
  // Kept short: the editor puts sockets in its profile, and macOS allows their paths 103 bytes.
  const directory = realpathSync.native(mkdtempSync(join(parent, `tc-${name}-`)));
  atExit(() => remove(directory));
  return directory;
}

/** A process that is just ending may still write its compile cache there, and `rmSync` would not look again. */
function remove(directory, triesLeft = 3) {
  try {
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  } catch (error) {
    if (triesLeft) remove(directory, triesLeft - 1);
    else console.error(`Could not remove ${directory}: ${error.message}`);
  }
}
