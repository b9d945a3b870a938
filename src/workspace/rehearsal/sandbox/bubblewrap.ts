import { mkdir, mkdtemp, symlink } from "node:fs/promises";
import { release } from "node:os";
import { join } from "node:path";
import { firstChars } from "../../../text/cutting.ts";
import { findProgram } from "../../programs/processes.ts";
import { textAt } from "../environments.ts";
import { complaintOf } from "../probe.ts";
import { makeScratch } from "../scratch.ts";

export interface Bubblewrap {
  program: string;
  /** From version 0.10 it can mount overlays by itself. */
  hasOverlays: boolean;
}

/** A real folder with a layer over it. All writes land in the layer, and a socket under it cannot be reached. */
export interface Overlay {
  folder: string;
  layer: string;
  /** Holds the layer, and what else the mount needs. */
  home: string;
}

export async function makeOverlay(folder: string, scratch: string): Promise<Overlay> {
  const home = await mkdtemp(join(scratch, "overlay-"));
  const made = ["layer", "work", "merged"].map((name) => mkdir(join(home, name)));
  await Promise.all([...made, symlink(folder, join(home, "lower"))]);
  return { folder, home, layer: join(home, "layer") };
}

/** Mounts the overlays whose homes come before `--`, and runs the rest. Relative names keep commas and colons out of the options. */
const MOUNT = `while [ "$1" != -- ]; do
  (cd "$1" && PATH=/usr/bin:/bin:$PATH exec mount -n -t overlay -o lowerdir=lower,upperdir=layer,workdir=work,userxattr overlay merged) || exit
  shift
done
shift; exec "$@"`;

/**
 * The command line of a sandbox, up to its command. The overlays are mounted between the options `before` and `after`.
 * An old bubblewrap is started twice, the first time only to get the right to mount. `unshare` could give that too, but
 * Ubuntu would want an AppArmor profile for it as well.
 */
export function commandLine(
  { program, hasOverlays }: Bubblewrap,
  before: string[],
  overlays: Overlay[],
  after: string[],
) {
  const mounts = overlays.flatMap(({ folder, layer, home }) =>
    hasOverlays
      ? ["--overlay-src", folder, "--overlay", layer, join(home, "work"), folder]
      : ["--bind", join(home, "merged"), folder],
  );
  const options = ["--die-with-parent", ...before, ...mounts, ...after, "--"];
  if (hasOverlays) return [program, ...options];
  const as = (user = 0, group = 0) =>
    process.getuid?.() === 0 ? [] : ["--unshare-user", "--uid", `${user}`, "--gid", `${group}`];
  return [
    ...[program, "--die-with-parent", "--dev-bind", "/", "/", ...as(), "--cap-add", "ALL", "--"],
    ...["/bin/sh", "-c", MOUNT, "sh", ...overlays.map(({ home }) => home), "--"],
    ...[program, ...as(process.getuid?.(), process.getgid?.()), ...options],
  ];
}

/** A bubblewrap that can make a sandbox over this folder, or why there is none and how to get one. */
export async function findBubblewrap(root: string): Promise<Bubblewrap | { why: string }> {
  if (process.platform === "win32")
    return { why: "The sandbox needs Linux. To get it, open the project in WSL 2 and install bubblewrap there." };
  if (process.platform !== "linux") return { why: "The sandbox needs Linux." };
  const program = await findProgram("bwrap");
  const system = { kernel: release(), hasAppArmor: textAt(RESTRICTION).trim() === "1" };
  if (!program) return { why: `The sandbox needs bubblewrap. ${remedyFor(undefined, system)}` };

  // Whether it works depends on its version, the kernel and security modules, so we have to try it.
  const scratch = await makeScratch(true);
  try {
    const overlay = await makeOverlay(root, scratch.folder);
    const options = ["--unshare-net", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc"];
    const attempt = (hasOverlays: boolean) =>
      complaintOf([...commandLine({ program, hasOverlays }, options, [overlay], []), "/bin/sh", "-c", ":"]);
    const first = await attempt(true);
    const hasOverlays = !first?.includes("Unknown option");
    const complaint = hasOverlays ? first : await attempt(false);
    if (complaint === undefined) return { program, hasOverlays };
    const reason = firstChars(complaint.split("\n", 1)[0] ?? "", 200);
    return { why: `The sandbox does not start (${reason}). ${remedyFor(complaint, system)}` };
  } finally {
    await scratch.remove();
  }
}

/** Ubuntu turns this on from 24.04, but not in WSL, whose kernel is Microsoft's. */
const RESTRICTION = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

const PROFILE = "AppArmor must allow it user namespaces. The manual's page on rehearsals has the profile for that.";

/** Advice for an error from bubblewrap. With no error given, the advice is for a missing bubblewrap. */
export function remedyFor(complaint: string | undefined, system: { kernel: string; hasAppArmor: boolean }): string {
  // WSL 2 spells it in small letters.
  if (system.kernel.endsWith("-Microsoft"))
    return "WSL 1 cannot run it. Convert this distribution with wsl --set-version.";
  if (complaint === undefined)
    return `On Ubuntu, Debian or WSL, run: sudo apt install bubblewrap.${system.hasAppArmor ? ` Then ${PROFILE}` : ""}`;
  if (system.hasAppArmor && /denied|not permitted|superuser/i.test(complaint)) return PROFILE;
  if (/overlay|^mount: /i.test(complaint))
    return "It needs Linux 5.11 or later, and a project on a Linux disk with nothing mounted inside it. In WSL, that is not under /mnt.";
  return "It needs user namespaces, which this system or container has turned off.";
}
