import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { findProgram } from "../programs/processes.ts";

/** Where a rehearsal runs. */
export type Place = Sandbox | { kind: "copy"; why: string };

export interface Sandbox {
  kind: "sandbox";
  bwrap: string;
  network: boolean;
  /** Folders of our own that no command may read. */
  storage: string;
}

const INSTALL =
  "Install bubblewrap 0.11 or later, from your distribution or from conda-forge, so that bwrap is on PATH.";

/** The sandbox if one can be made over this folder, or else the copy, with the reason and the remedy. */
export async function findPlace(root: string, wish: Omit<Sandbox, "kind" | "bwrap">): Promise<Place> {
  const copy = (why: string) => ({ kind: "copy", why }) as const;
  if (process.platform === "win32") return copy("The sandbox needs Linux. Open the folder in WSL to get it.");
  if (process.platform !== "linux") return copy("The sandbox needs Linux, as on a remote machine or in a virtual one.");
  const bwrap = await findProgram("bwrap");
  if (!bwrap) return copy(`The sandbox needs bubblewrap. ${INSTALL}`);

  // Versions, kernels and security modules all have a say, so only trying tells.
  const overlay = ["--overlay-src", root, "--tmp-overlay", root];
  const args = ["--ro-bind", "/", "/", "--proc", "/proc", ...overlay, "--unshare-net", "--unshare-pid"];
  const complaint = await promisify(execFile)(bwrap, [...args, "/bin/sh", "-c", ":"], { timeout: 10_000 }).then(
    () => undefined,
    (error) => String(error.stderr || error.message).trim(),
  );
  if (complaint === undefined) return { kind: "sandbox", bwrap, ...wish };
  return copy(`The sandbox does not start (${complaint.split("\n", 1)[0]?.slice(0, 200)}). ${remedyFor(complaint)}`);
}

function remedyFor(complaint: string): string {
  if (/unknown option|setuid/i.test(complaint)) return INSTALL;
  if (/overlay/i.test(complaint))
    return "It needs Linux 5.11 or later, and a project on a local disk with nothing mounted inside it.";
  return "It needs user namespaces. On Ubuntu 24.04 or later, give bwrap an AppArmor profile that allows userns.";
}
