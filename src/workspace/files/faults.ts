import { codeOf, messageOf } from "../../errors.ts";

const DENIED = "permission is denied, or another program holds it. Check its permissions and its folder's";
const FULL = "the disk is full. Free some space";

const causes: Record<string, string> = {
  ENOSPC: FULL,
  EDQUOT: FULL,
  EFBIG: "the system allows no file of that size here. Raise the file size limit",
  EACCES: DENIED,
  EPERM: DENIED,
  EBUSY: "another program holds it, or it is a mount point. Release it",
  EROFS: "the disk is read-only. Make it writable",
  ENOTDIR: "a part of its path is a file, not a folder. Correct the path",
  ENAMETOOLONG: "the name is too long. Shorten it",
  ELOOP: "its links form a loop. Repair them",
};

/** Puts a system error in plain words. Our own errors have no code, and pass unchanged. */
export function explained(error: unknown, path: string, verb: "read" | "written"): unknown {
  const code = codeOf(error);
  if (!code) return error;
  const cause = causes[code] ?? `${messageOf(error)}. Check the disk`;
  return new Error(`${path} could not be ${verb}: ${cause}, then try again.`, { cause: error });
}

/** For `.catch`: absence is a value, and any other failure stays one. */
export function ifAbsent(error: unknown): undefined {
  if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
  throw error;
}
