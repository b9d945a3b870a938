import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstat, mkdtemp, readdir, readFile, realpath, rm, statfs } from "node:fs/promises";
import { freemem, release, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { codeOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { realOf } from "./paths.ts";

// The folder of one stage, which must go even if the editor is killed.

const PREFIX = "task-contract-rehearsal-";
const MARK = "TASK_CONTRACT_REHEARSAL";

/**
 * Reads the paths of files to remove until its input closes, which also happens when we die. It then ends every process
 * that has the stage's mark in its environment, such as a daemon that left its process group, and removes those files
 * and the folder. A command may have put a link in place of a file's folder, and none is followed. Overlays and Go leave
 * folders that even their owner may not enter or change.
 */
const JANITOR = `folder=$1; shift
while IFS= read -r file; do set -- "$@" "$file"; done
for pass in 1 2 3; do
  ps axeww | while read -r pid rest; do case "$rest " in *" ${MARK}=$folder "*) kill -s KILL "$pid";; esac; done
  for file; do cd -P "\${file%/*}" && [ "$PWD" = "\${file%/*}" ] && rm -f "$file"; done
  rm -rf "$folder" || { chmod -R u+rwX "$folder"; rm -rf "$folder"; } && exit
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

export interface Scratch {
  /** Empty at first. */
  folder: string;
  /** The variable by which the stage's processes are known. */
  mark: Record<string, string>;
  /** Names a file elsewhere that must go with the stage. */
  alsoRemove(file: string): void;
  remove(): Promise<unknown>;
}

export async function makeScratch(isForOverlays: boolean): Promise<Scratch> {
  const parent = isForOverlays && (await hasRoomInMemory()) ? MEMORY : await realpath(tmpdir());
  const folder = await mkdtemp(join(parent, `${PREFIX}${process.pid}-`));
  return { folder, mark: { [MARK]: folder }, ...janitorOf(folder) };
}

export function janitorOf(folder: string): Pick<Scratch, "alsoRemove" | "remove"> {
  if (process.platform === "win32") {
    const files: string[] = [];
    return {
      alsoRemove: (file) => void files.push(file),
      // A process that was just ended still holds its folder. What stays is swept up later.
      async remove() {
        for (const file of files) if (realOf(dirname(file)) === dirname(file)) await rm(file).catch(() => {});
        await rm(folder, { recursive: true, maxRetries: 5 }).catch(() => {});
      },
    };
  }
  const janitor = spawn("/bin/sh", ["-c", JANITOR, "sh", folder], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const done = once(janitor, "exit").catch(() => {});
  janitor.stdin.on("error", () => {});
  return {
    alsoRemove: (file) => void (file.includes("\n") || janitor.stdin.write(`${file}\n`)),
    remove() {
      janitor.stdin.end();
      return done;
    },
  };
}

/** Removes the stages of editors that are gone, as after a power cut. */
export async function sweepStages(): Promise<void> {
  for (const parent of [await realpath(tmpdir()), MEMORY]) {
    for (const name of await readdir(parent).catch(() => [])) {
      const owner = name.startsWith(PREFIX) && Number.parseInt(name.slice(PREFIX.length), 10);
      const stats = owner && !isAlive(owner) ? await lstat(join(parent, name)).catch(() => undefined) : undefined;
      if (stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid))
        await janitorOf(join(parent, name)).remove();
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
