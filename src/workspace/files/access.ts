import { execFile } from "node:child_process";
import type { Stats } from "node:fs";
import { chmod, lstat, open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

// Who may use a file: its owner, group, mode, ACL and extended attributes. Node cannot read the last two, so the
// system's own programs copy them.

const run = promisify(execFile);

/**
 * Creates `file` with the access of `original`, for the caller to fill. It is never open to more people than the
 * original. Resolves to whether the two are known to be alike in every respect.
 */
export async function createLike(original: string, file: string): Promise<boolean> {
  const wanted = await lstat(original);
  const empty = await open(file, "wx", 0o600);
  // Only root can give a file away, and anyone can choose among their own groups. Some disks have no owners or modes.
  await empty
    .chown(wanted.uid, wanted.gid)
    .catch(() => empty.chown(-1, wanted.gid))
    .catch(() => {})
    .finally(() => empty.close());
  const isCopied = await copyAccess(original, file, wanted).catch(() => false);
  const made = await lstat(file);
  if (isCopied && made.gid === wanted.gid) return process.platform === "linux" && made.uid === wanted.uid;
  // The group's bits may be an ACL's mask, or meant for another group. So the group gets no more than everyone has.
  await chmod(file, wanted.mode & (0o707 | ((wanted.mode & 0o7) << 3))).catch(() => {});
  return false;
}

async function copyAccess(original: string, file: string, { gid }: Stats): Promise<boolean> {
  if (process.platform === "win32") {
    await copyWindowsAcl(original, file);
  } else if (process.platform === "darwin") {
    // This copies the content too, which another group must not see.
    if ((await lstat(file)).gid !== gid) return false;
    await run("/bin/cp", ["-p", original, file]);
  } else {
    // `install` drops the entries that a folder's default ACL gave the file. Some versions of `cp` would leave them.
    const script =
      'install -m 600 /dev/null "$2" && exec cp --attributes-only --preserve=mode,ownership,xattr "$1" "$2"';
    await run("/bin/sh", ["-c", script, "sh", original, file], { cwd: "/" });
  }
  return true;
}

const windowsProgram = (path: string) => join(process.env.SystemRoot ?? "C:\\Windows", "System32", path);

/** `icacls` marks each inherited entry with `(I)`. */
async function hasOwnEntries(path: string): Promise<boolean> {
  return /:\((?!I\))/.test((await run(windowsProgram("icacls.exe"), [path], { windowsHide: true })).stdout);
}

/** PowerShell is slow to start, so it runs only where there is something to copy. */
async function copyWindowsAcl(original: string, file: string): Promise<void> {
  if (!(await hasOwnEntries(original))) return;
  const options = { windowsHide: true, env: { ...process.env, ACL_FROM: original, ACL_TO: file } };
  const script = [
    "$ErrorActionPreference = 'Stop'",
    "$acl = New-Object Security.AccessControl.FileSecurity",
    "$from = [IO.File]::GetAccessControl($env:ACL_FROM).GetSecurityDescriptorSddlForm('Access')",
    "$acl.SetSecurityDescriptorSddlForm($from, 'Access')",
    "[IO.File]::SetAccessControl($env:ACL_TO, $acl)",
  ].join("; ");
  const shell = windowsProgram("WindowsPowerShell/v1.0/powershell.exe");
  const running = run(shell, ["-NoProfile", "-NonInteractive", "-Command", script], options);
  running.child.stdin?.end();
  await running;
}

/** Whether a folder has rules of its own, which it would lose if it were removed and made again. */
export async function hasOwnAccess(folder: string): Promise<boolean> {
  const [own, parent] = await Promise.all([lstat(folder), lstat(dirname(folder))]);
  if (parent.mode & ~own.mode & 0o055 || own.gid !== parent.gid) return true;
  if (process.platform === "win32") return hasOwnEntries(folder);
  // Linux marks an ACL with a plus after the mode, and macOS numbers its entries.
  const { stdout } = await run("ls", [process.platform === "darwin" ? "-lde" : "-ld", folder], { cwd: "/" });
  return /^\S{10}\+|\n 0: /.test(stdout);
}
