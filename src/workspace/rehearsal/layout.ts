import { chmod, mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Invocation } from "../programs/shells.ts";
import type { Target } from "../target.ts";

// What the sandbox and the copy have in common.

/** For each path of the target that is drafted: its bytes, or null if it is deleted. */
export type StagedDrafts = ReadonlyMap<string, { bytes: Uint8Array; mode?: number } | null>;

/** What a stage is built from. */
export interface Setting {
  target: Target;
  /** The folder that is staged: the target, or the repository around it. */
  top: string;
  drafts: StagedDrafts;
  environment: NodeJS.ProcessEnv;
  /** An empty folder that is removed afterwards. */
  scratch: string;
  signal: AbortSignal;
}

/** A stage's files, and how to reach them. */
export interface Layout {
  /** The project's files and folders that are empty here, because they are secret or in `.clineignore`. */
  hidden: string[];
  invocation(command: string, shell?: string): Promise<Invocation>;
  /** Output with the stage's paths turned into the project's. */
  asInProject(output: string): string;
  /** What the commands so far have left at a path of the target. Undefined if that is no readable file. */
  read(path: string): Promise<Uint8Array | undefined>;
  /** Why the commands so far may have run on the project's own files, and not on the drafts. */
  whyBlind(): Promise<string | undefined>;
}

/** Puts a file at `path` in `root`, or with null removes it. */
export async function putFile(root: string, path: string, file: { bytes: Uint8Array | string; mode?: number } | null) {
  const absolute = join(root, path);
  await rm(absolute, { recursive: true, force: true });
  if (!file) return;
  await mkdir(dirname(absolute), { recursive: true });
  await writeFile(absolute, file.bytes);
  if (file.mode !== undefined) await chmod(absolute, file.mode);
}
