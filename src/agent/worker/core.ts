import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { ClineCore, type SessionBackend, setClineDir, setHomeDir } from "@cline/sdk";
import { limits } from "../../limits.ts";

export interface Core {
  cline: ClineCore;
  /** What the SDK takes for its workspace. Given the project, it would expand `@.env` and store the git remote. */
  emptyDir: string;
  dispose(): Promise<void>;
}

/** A local core in a private directory, which lasts as long as this process. */
export async function openCore(stateDir: string): Promise<{ core: Core; removeState(): Promise<void> }> {
  const parent = join(stateDir, "cores");
  await mkdir(parent, { recursive: true, mode: 0o700 });
  const abandoned = (await readdir(parent)).filter((name) => !isRunning(Number.parseInt(name, 10)));
  await Promise.all(abandoned.map((name) => remove(join(parent, name))));

  const directory = await mkdtemp(join(parent, `${process.pid}-`));
  const emptyDir = join(directory, "workspace");
  await mkdir(emptyDir);
  setClineDir(directory);
  setHomeDir(join(directory, "home"));
  // Our tools bound their own answers. The SDK would cut the middle out of any past 8,000 characters, skills included.
  process.env.CLINE_MESSAGE_BUILDER_MAX_TOOL_RESULT_CHARS = String(limits.toolResultCharacters);
  // It would also blank an answer about several files once one of them is read again.
  process.env.CLINE_MESSAGE_BUILDER_MIN_OUTDATED_REWRITE_BYTES = "disable";
  const cline = await ClineCore.create({
    backendMode: "local",
    sessionService: storingNothing(directory),
    clientName: "task-contract",
    distinctId: "task-contract",
  });
  return { core: { cline, emptyDir, dispose: () => cline.dispose() }, removeState: () => remove(directory) };
}

/**
 * The SDK's own store keeps a deleted session's prompt in its SQLite log, writes transcripts that anyone can read,
 * and starts git for each deletion. A turn saves its own transcript, so this has only what the core insists on.
 */
function storingNothing(directory: string): SessionBackend {
  const backend = {
    ensureSessionsDir: () => directory,
    createRootSessionWithArtifacts: () => ({ manifest: {} }),
    persistSessionMessages() {},
    writeSessionManifest() {},
    updateSessionStatus: () => ({ updated: false }),
    deleteSession: () => ({ deleted: true }),
  };
  // The option's type is a class with private members, though the core calls its methods by name.
  return backend as unknown as SessionBackend;
}

/** Windows may still hold a file open. The next worker tries again. */
function remove(directory: string): Promise<void> {
  return rm(directory, { recursive: true, force: true }).catch(() => {});
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
