import parse from "shell-quote/parse.js";

/** One simple command of a line, and the operator that comes before it. */
export interface Part {
  before: string;
  words: string[];
  /** It ends with `&`, so the shell does not wait for it. */
  isInBackground?: boolean;
}

const JOINS = new Set(["&&", "||", ";", "|", "|&", "&"]);

/** The simple commands of a line, without their redirections and the variables that they set. */
export function partsOf(command: string): Part[] {
  const parts: Part[] = [];
  let before = "";
  for (const line of linesOf(command)) {
    let part: Part | undefined;
    let isTarget = false;
    for (const token of tokensOf(line)) {
      const word = typeof token === "string" ? token : "pattern" in token ? token.pattern : undefined;
      const operator = typeof token === "object" && "op" in token && word === undefined ? token.op : "";
      if (part && operator === "&") part.isInBackground = true;
      if (JOINS.has(operator)) [before, part] = [operator, undefined];
      else if (/[<>]/.test(operator)) isTarget = true;
      else if (word === undefined) continue;
      else if (isTarget) isTarget = false;
      else if (part) part.words.push(word);
      else if (!/^(?:\w+=|[{}]$)/.test(word)) {
        part = { before, words: [word] };
        parts.push(part);
        before = ";";
      }
    }
  }
  return parts;
}

/** The parser takes the end of a line for a space. */
const linesOf = (command: string) =>
  command.replace(/\\\r?\n/g, " ").match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\r\n])+/gs) ?? [];

/** The parser would split the redirection `&>` into two operators. */
function tokensOf(line: string) {
  try {
    return parse(line.replaceAll("&>", ">"), (name) => `$${name}`);
  } catch {
    return [];
  }
}
