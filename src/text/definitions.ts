import { withEndings } from "./lines.ts";

/** The line that defines something others may use, in most languages. Its first group that matches is the name. */
const DEFINITION = new RegExp(
  [
    /\b(?:function\*?|def|class|fn|func(?: \([^)]*\))?|fun|struct|enum|interface|trait|module)\s+([\w$]+)/,
    /^(?:export |pub )?(?:const|let|var|val|type|static)\s+([\w$]+)/,
    /^([\w$.]+)\s*=[^=]/,
    /^\s*(?:[\w$<>[\],*]+\s+)*(?!(?:if|for|while|switch|catch|function|func)\b)([\w$]+) ?\([^()]*\)(?:: [^{]+| throws [\w, ]+)?\s*\{\s*$/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
);

/** A statement such as `if isOpen(door) {` in Go or Rust looks like a method, but only calls one. */
const STATEMENT = /^\s*(?:(?:if|else|for|foreach|while|switch|match|when|try|using|lock) +[^= ]|synchronized ?\()/;

const COMMENT = /^\s*(?:\/\/|#|\/?\*)/;

/** Comments, strings and regular expressions, in most languages. Each is matched whole, so none starts inside another. */
export const NOT_CODE = new RegExp(
  [
    /(?<!\S)(?:\/\/|#(?!\S)).*/,
    /(?<!\S)\/\*[\s\S]*?(?:\*\/|$)/,
    /"""[\s\S]*?"""|'{3}[\s\S]*?'{3}/,
    /(?<!\\)"[^"\\\n]*(?:\\.[^"\\\n]*)*"/,
    /(?<![\\&<])'[^'\\\n]*(?:\\.[^'\\\n]*)*'/,
    /(?<!\\)`[^`\\]*(?:\\[\s\S][^`\\]*)*`/,
    /(?<=[=(,:] ?)\/(?:\\.|[^/\\\n]){1,300}\//,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);

/** What follows a list of parameters, up to a brace that may have a line of its own. */
const AFTER_PARAMETERS = /.{0,300}(?:\n\s{0,80}throws .{0,300})?(?:\n\s{0,80}\{.{0,300})?/y;

/** A text with LF line endings and no comments, and with its strings emptied. */
export const codeOf = (text: string) =>
  withEndings(text, "\n").replace(NOT_CODE, (found) => (/^(?:#|\/[/*])/.test(found) ? "" : '""'));

/** The name that a line of code defines, if it does. */
export function definedIn(line: string): string | undefined {
  if (line.length >= 300 || COMMENT.test(line) || STATEMENT.test(line)) return undefined;
  return DEFINITION.exec(codeOf(line))?.slice(1).find(Boolean)?.split(".").at(-1);
}

/** The names that a file defines itself, however their parameters are wrapped. */
export function ownDefinitionsIn(text: string): Set<string> {
  const code = codeOf(text);
  const closing = new Map<number, number>();
  const open: number[] = [];
  for (const { index, 0: bracket } of code.matchAll(/[()]/g)) {
    if (bracket === "(") open.push(index);
    else closing.set(open.pop() ?? -1, index);
  }
  const names = [...code.matchAll(/^.+/gm)].flatMap(({ index, 0: line }) => {
    const [name, bracket] = [definedIn(line), line.indexOf("(")];
    const end = bracket < 0 ? undefined : closing.get(index + bracket);
    if (name || end === undefined) return name ?? [];
    AFTER_PARAMETERS.lastIndex = end;
    return definedIn(`${line.slice(0, bracket)}(${AFTER_PARAMETERS.exec(code)?.[0].replace(/\s+/g, " ")}`) ?? [];
  });
  return new Set(names);
}

/** The names that a file defines, or passes on in an `export { … }`. */
export function definitionsIn(text: string): Set<string> {
  const lists = [...text.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].map(([, names = ""]) => names);
  const exported = lists.flatMap((names) => names.match(/[\w$]+(?=\s*(?:,|$))/g) ?? []);
  return new Set([...ownDefinitionsIn(text), ...exported]);
}
