import { findGuard, type Guard } from "./copy/guard.ts";
import { type Bubblewrap, findBubblewrap } from "./sandbox/bubblewrap.ts";

/** Where a rehearsal runs. */
export type Place = Sandbox | Copy;

export interface Sandbox {
  kind: "sandbox";
  bubblewrap: Bubblewrap;
  /** The host's network is open to it. */
  network?: boolean;
  /** It has the secret files and variables of a real run. */
  secrets?: boolean;
  /** A folder of our own that no command may read. */
  storage: string;
}

export interface Copy {
  kind: "copy";
  /** Why it is not the sandbox, and how to get that. */
  why: string;
  /** What refuses a write to the real project. Without one, such a write is only detected. */
  guard?: Guard;
  storage: string;
}

/** The extension's own files. */
export interface OwnFiles {
  storage: string;
  /** The program that starts a command under Landlock. */
  landlock?: string;
}

/** The sandbox if one can be made over this folder, or else the copy. */
export async function findPlace(root: string, own: OwnFiles): Promise<Place> {
  const found = await findBubblewrap(root);
  return "why" in found ? findCopy(own, found.why) : { kind: "sandbox", bubblewrap: found, storage: own.storage };
}

export const findCopy = async ({ storage, landlock }: OwnFiles, why: string): Promise<Copy> => ({
  kind: "copy",
  why,
  guard: await findGuard(landlock),
  storage,
});
