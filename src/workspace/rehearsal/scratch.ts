import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstat, mkdtemp, readdir, readFile, realpath, rm, statfs } from "node:fs/promises";
import { freemem, release, tmpdir } from "node:os";
import { join } from "node:path";
import { codeOf } from "../../errors.ts";
import { limits } from "../../limits.ts";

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

const MEMORY = "/dev/shm";

/**
 * An overlay waits for the disk at every file that it changes, and syncs the whole disk as it ends. So its layers are
 * kept in memory where there is plenty. That needs Linux 6.6, and a mount from which programs may run.
 */
async function hasRoomInMemory(): Promise<boolean> {
  const [major = 0, minor = 0] = release().split(".").map(Number);
  const mounts = await readFile("/proc/mounts", "utf8").catch(() => "");
  if (major * 100 + minor < 606 || !/ \/dev\/shm tmpfs (?!\S*noexec)/.test(mounts)) return false;
  const { bavail, bsize } = await statfs(MEMORY);
  return Math.min(bavail * bsize, freemem()) >= limits.rehearsalBytes;
}

export async function makeScratch(isForOverlays: boolean) {
  const parent = isForOverlays && (await hasRoomInMemory()) ? MEMORY : await realpath(tmpdir());
  const folder = await mkdtemp(join(parent, `${PREFIX}${process.pid}-`));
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
  for (const parent of [await realpath(tmpdir()), MEMORY]) {
    for (const name of await readdir(parent).catch(() => [])) {
      const owner = name.startsWith(PREFIX) && Number.parseInt(name.slice(PREFIX.length), 10);
      const stats = owner && !isAlive(owner) ? await lstat(join(parent, name)).catch(() => undefined) : undefined;
      if (stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid))
        await removerOf(join(parent, name))();
    }
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
