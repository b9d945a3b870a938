import { isUtf8 } from "node:buffer";
import { delimiter, isAbsolute, sep } from "node:path";
import { isIn, realOf } from "../paths.ts";

// A copy has each folder at its whole path under one base: /home/me/app is at BASE/home/me/app. So relative paths
// between the folders keep working, and an absolute path needs only the base put before it.

export interface Redirect {
  /** The place of any real path in the copy. */
  path(real: string): string;
  /** Whether a real path lies in a folder that is copied. */
  covers(real: string): boolean;
  /** Replaces the paths of the copied folders in a text with their paths in the copy. */
  text(text: string): string;
  /** Replaces the copy's paths in a text with the real ones. */
  back(text: string): string;
  /** The same for a variable, whose paths can lead to the project through a link. */
  variable(value: string): string;
}

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export function redirectTo(base: string, roots: string[], isWindows = sep === "\\"): Redirect {
  // Windows spells a path with either slash, with doubled backslashes in strings, and with any case.
  const spelled = (path: string) =>
    isWindows
      ? path
          .split(/[\\/]+/)
          .map(escaped)
          .join("[\\\\/]+")
      : escaped(path);
  const flags = isWindows ? "gi" : "g";
  // A compiler's option, such as -I, can stand right before a path.
  const start = "(?<=^|[^\\w.~*)}@-]|(?<![\\w-])-[A-Z])";
  const real = new RegExp(`${start}(?:${roots.map(spelled).join("|")})(?![\\w-]|\\.\\w)`, flags);
  const copied = new RegExp(spelled(base) + (isWindows ? "[\\\\/]+(\\w(?!\\w))?" : "(?=/)"), flags);

  function path(found: string): string {
    if (!isWindows) return found === "/" ? base : base + found;
    const rest = found.replace(/^[\\/]+/, "").replace(":", "");
    const slash = /[\\/]+/.exec(rest)?.[0] ?? "\\";
    return base.replaceAll("\\", slash) + slash + rest.replace(/[\\/]+$/, "");
  }
  const covers = (found: string) => isIn(roots, found);
  const text = (given: string) => given.replace(real, path);
  return {
    path,
    covers,
    text,
    back: (given) => given.replace(copied, (_, drive) => (!isWindows ? "" : drive ? `${drive}:` : "\\\\")),
    variable: (value) =>
      value
        .split(delimiter)
        .map((part) => {
          const found = isAbsolute(part) && !covers(part) && realOf(part);
          return found && covers(found) ? path(found) : text(part);
        })
        .join(delimiter),
  };
}

/** Bytes with their text changed. Any that are not UTF-8 text stay as they are. */
export function changedText(bytes: Uint8Array, change: (text: string) => string): Uint8Array {
  if (bytes.includes(0) || !isUtf8(bytes)) return bytes;
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  const changed = change(text);
  return changed === text ? bytes : Buffer.from(changed);
}
