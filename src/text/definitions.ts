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

/** The name that a line of code defines, if it does. */
export function definedIn(line: string): string | undefined {
  if (line.length >= 300 || COMMENT.test(line) || STATEMENT.test(line)) return undefined;
  return DEFINITION.exec(line)?.slice(1).find(Boolean)?.split(".").at(-1);
}

/** The names that a file defines, or passes on in an `export { … }`. */
export function definitionsIn(text: string): Set<string> {
  const lists = [...text.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].map(([, names = ""]) => names);
  const exported = lists.flatMap((names) => names.match(/[\w$]+(?=\s*(?:,|$))/g) ?? []);
  return new Set([...text.split(/\r\n?|\n/).flatMap((line) => definedIn(line) ?? []), ...exported]);
}
