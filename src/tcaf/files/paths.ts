/** After a span, takes it letter for letter: for names that would pass as a glob or as prose. */
export const EXACT = "(exact path)";

/** The file that a word or a `quoted` name stands for; nothing for a directory, a glob, a URL or prose. */
export function pathOf(written: string, quoted: boolean): string | undefined {
  if (written.length > 1024 || NEVER_IN_A_PATH.test(written)) return undefined;
  let path = written.trim().replace(LINE_RANGE, "");
  if (path.includes("/") || path.includes("\\_\\_")) path = path.replace(/\\([_[\]()])/g, "$1");
  // `my\_file.py` is Markdown's escape or Windows's separator.
  else if (!quoted && /^[^\\]*\\_[^\\]*$/.test(path)) return undefined;
  path = path.replaceAll("\\", "/");
  const explicit = path.startsWith("./");
  path = path.replace(/^(?:\.\/+)+/, "");

  const name = path.slice(path.lastIndexOf("/") + 1);
  if (!name || name.endsWith(".") || NOT_ONE_FILE.test(path)) return undefined;
  if (path.includes(" ")) return isNameWithSpaces(path, quoted) ? path : undefined;
  if (hasExtension(name) || isWellKnownFile(name) || explicit) return path;
  return path.includes("/") && !/^(?:and\/or|n\/a|i\/o|ci\/cd)$/i.test(path) ? path : undefined;
}

export function hasExtension(word: string): boolean {
  return /\.(?:\d?\p{L}[\p{L}\d_+-]{0,24})$/u.test(word.slice(-32)) || /\p{L}\.\d$/u.test(word.slice(-3));
}

export function isWellKnownFile(name: string): boolean {
  return /^(?:[A-Z][A-Za-z]{1,12}file|(?:make|just)file|LICEN[CS]E|README|CHANGELOG|CODEOWNERS|NOTICE|AUTHORS|COPYING|VERSION|BUILD|WORKSPACE|gradlew|mvnw)$/.test(
    name,
  );
}

const NEVER_IN_A_PATH = /[\p{Cc}\p{Cf}\u00A0\u202F*?<>|"`…]/u;
const NOT_ONE_FILE = /^~\/|\{[^{}]*,|(?:^|\/)\.{3}(?:\/|$)|(?<!^[A-Za-z]):|^(?:e\.g|i\.e)$/;
const LINE_RANGE = /(?::L?\d{1,7}(?:[-–:,]L?\d{1,7}){0,3}|#L\d{1,7}(?:-L?\d{1,7})?)$/;
const CONNECTIVE =
  /^(?:and|or|in|for|of|to|with|from|under|like|as|is|are|not|except|the|plus|including|if|see|[-–—+&→])$/;

function isNameWithSpaces(path: string, quoted: boolean): boolean {
  const words = path.split(" ");
  if (!hasExtension(path) || words.slice(0, -1).some((word) => hasExtension(word) || /[/,;]$/.test(word))) return false;
  return quoted || (!!words[0]?.includes("/") && !words.some((word) => CONNECTIVE.test(word)));
}
