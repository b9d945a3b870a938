import { chmod, mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { CommandResult } from "../programs/command.ts";
import type { Invocation } from "../programs/shells.ts";
import type { Target } from "../target.ts";
import type { Sign } from "./faults.ts";
import type { Scratch } from "./scratch.ts";

// What the sandbox and the copy have in common.

/** For each path of the target that is drafted: its bytes, or null if it is deleted. */
export type StagedDrafts = ReadonlyMap<string, { bytes: Uint8Array; mode?: number } | null>;

/** What a stage is built from. */
export interface Setting {
  target: Target;
  /** The folder that is staged: the target, or the repository around it. */
  top: string;
  drafts: StagedDrafts;
  /** The commands that are to run. They can name a folder that the stage needs. */
  commands: string[];
  /** The variables of a real run, without our own keys. */
  environment: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Called with the progress of copying. */
  onProgress?(progress: CopyProgress): void;
}

/** Files copied so far, and in all. Both are 0 while the project is compared with its copy. */
export interface CopyProgress {
  done: number;
  total: number;
  /** Another window is using the copy. */
  isWaiting?: boolean;
}

/** A stage's files, and how to reach them. */
export interface Layout {
  /** The project's files and folders that a real run would have and this stage lacks, by their paths from the target. */
  hidden: string[];
  /** The secret files that a command can read, by their real paths. */
  secretFiles: string[];
  /** A folder on the disk that commands write to, and how many bytes they have written there. */
  disk: { folder: string; written(): Promise<number> };
  /** How to start a command. Its `env` is all of its variables. `shared` is a folder in the scratch that it may write to. */
  invocation(command: string, shell?: string, shared?: string): Promise<Invocation>;
  /** The path by which a command reaches its shared folder, if that is not the folder's own. */
  sharedAs?: string;
  /** Output with the stage's paths turned into the project's. */
  asInProject(output: string): string;
  /** What the last command's result says about this place. */
  signsIn(ran: CommandResult, command: string): Promise<Sign[]>;
  /** What the commands so far have left at a path of the target. Undefined if that is no readable file. */
  read(path: string): Promise<Uint8Array | undefined>;
  /** Why the commands so far may have run on the project's own files, and not on the drafts. */
  whyBlind(): Promise<string | undefined>;
  /** Call it once the commands have ended. It gives the real files that have changed though the system was to prevent it, or could not. */
  close(): Promise<string[]>;
}

export type BuildLayout<Place> = (setting: Setting, place: Place, scratch: Scratch) => Promise<Layout>;

/** Puts a file at `path` in `root`, or with null removes it. */
export async function putFile(root: string, path: string, file: { bytes: Uint8Array | string; mode?: number } | null) {
  const absolute = join(root, path);
  await rm(absolute, { recursive: true, force: true });
  if (!file) return;
  await mkdir(dirname(absolute), { recursive: true });
  await writeFile(absolute, file.bytes);
  if (file.mode !== undefined) await chmod(absolute, file.mode);
}
