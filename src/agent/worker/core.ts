import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { ClineCore, setClineDir, setHomeDir } from "@cline/sdk";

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
  // The state directory may lie in a repository, as with dotfiles kept in git.
  process.env.GIT_CEILING_DIRECTORIES = directory;
  const cline = await ClineCore.create({
    backendMode: "local",
    clientName: "task-contract",
    distinctId: "task-contract",
  });
  return { core: { cline, emptyDir, dispose: () => cline.dispose() }, removeState: () => remove(directory) };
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
