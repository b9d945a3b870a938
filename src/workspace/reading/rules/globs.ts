import picomatch from "picomatch";

/** A comma inside braces or brackets belongs to its glob. */
const BETWEEN_COMMAS = /(?:\{(?:[^{}]|\{[^{}]*\})*\}|\[[^[\]]*\]|[^,])+/g;

/** The globs in a field, which is a list or one line with commas. */
export function globsIn(field: string | string[] = []): string[] {
  return [field]
    .flat()
    .flatMap((item) => item.match(BETWEEN_COMMAS) ?? [])
    .map((glob) => glob.trim().replace(/^["']|["']$/g, ""))
    .filter(Boolean);
}

/** Whether a path matches one of the globs, and none of those that start with `!`. */
export function matcherOf(globs: string[]): (path: string) => boolean {
  const wanted = globs.filter((glob) => !glob.startsWith("!")).map(compiled);
  const unwanted = globs.filter((glob) => glob.startsWith("!")).map((glob) => compiled(glob.slice(1)));
  return (path) =>
    (!wanted.length || wanted.some((matches) => matches(path))) && !unwanted.some((matches) => matches(path));
}

/** Lets a glob start in any folder, unless it names the top with `/` or `./`. */
export const atAnyDepth = (glob: string) => glob.replace(/^(!?)(?!!|\.?\/|\*\*(\/|$))/, "$1**/");

function compiled(glob: string): (path: string) => boolean {
  const pattern = glob
    .replace(/^\.?\//, "")
    .replace(/\/$/, "/**")
    // Web frameworks have folders such as `(auth)`, which picomatch would take for a group.
    .replace(/(?<![?*+@!\\])\(([^()|]*)\)/g, "\\($1\\)");
  try {
    return picomatch(pattern, { dot: true });
  } catch {
    return () => false;
  }
}
