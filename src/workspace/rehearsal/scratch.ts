import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstat, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { codeOf } from "../../errors.ts";

// The folder of one stage, which must go even if the editor is killed.

const PREFIX = "task-contract-rehearsal-";
const MARK = "TASK_CONTRACT_REHEARSAL";

/**
 * Waits until its input closes, which also happens when we die. It then ends every process that has the stage's mark
 * in its environment, such as a daemon that left its process group, and removes the folder. Overlays and Go leave
 * folders that even their owner may not enter or change.
 */
const JANITOR = `read _
for pass in 1 2 3; do
  ps axeww | while read -r pid rest; do case "$rest " in *" ${MARK}=$1 "*) kill -s KILL "$pid";; esac; done
  rm -rf "$1" || { chmod -R u+rwX "$1"; rm -rf "$1"; } && exit
  sleep 1
done`;

export async function makeScratch() {
  const folder = await mkdtemp(join(await realpath(tmpdir()), `${PREFIX}${process.pid}-`));
  return { folder, mark: { [MARK]: folder }, remove: removerOf(folder) };
}

function removerOf(folder: string): () => Promise<unknown> {
  // On Windows a process that was just ended still holds its folder. What stays is swept up later.
  if (process.platform === "win32") return () => rm(folder, { recursive: true, maxRetries: 5 }).catch(() => {});
  const janitor = spawn("/bin/sh", ["-c", JANITOR, "sh", folder], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const done = once(janitor, "exit").catch(() => {});
  return () => {
    janitor.stdin.destroy();
    return done;
  };
}

/** Removes the stages of editors that are gone, as after a power cut. */
export async function sweepStages(): Promise<void> {
  const temporary = await realpath(tmpdir());
  for (const name of await readdir(temporary)) {
    const owner = name.startsWith(PREFIX) && Number.parseInt(name.slice(PREFIX.length), 10);
    if (!owner || isAlive(owner)) continue;
    const stats = await lstat(join(temporary, name)).catch(() => undefined);
    if (stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid))
      await removerOf(join(temporary, name))();
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
