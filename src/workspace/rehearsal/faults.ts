import { isPassing } from "../../text/failing-lines.ts";
import type { CommandResult } from "../programs/command.ts";

// Tells a fault of the place from a fault of the drafts. A result can only show a sign of one, and the same command's
// result without the drafts then decides.

/** The one click that removes a cause: open the network, give the secrets, use a copy, change the command, or apply. */
export type Cure = "network" | "secrets" | "copy" | "command" | "apply";

export interface Sign {
  /** Identifies the sign, so that the same one can be recognised in two runs. */
  cause: string;
  /** A sentence or two for the developer and the model. */
  text: string;
  cure?: Cure;
  /** A real run would not meet this, so it counts even if only the run with the drafts shows it. */
  isOfPlace?: boolean;
  /** With this sign, even a passing result cannot be trusted. */
  spoilsPass?: boolean;
}

interface Run {
  exitCode: number | null;
  signs: Sign[];
}

/** The fault of the place that keeps a run from counting, if there is one. With no run `without` the drafts, any sign counts. */
export function faultIn(run: Run, without?: Run): Sign | undefined {
  if (run.exitCode === 0) return run.signs.find(({ spoilsPass }) => spoilsPass);
  return run.signs.find(({ cause, isOfPlace }) => {
    const same = without?.signs.find((sign) => sign.cause === cause);
    // A sign that a passing run also shows is only a warning.
    return same ? without?.exitCode !== 0 || same.spoilsPass : isOfPlace || !without;
  });
}

/** The lines of an output that match, apart from the names of passing tests. */
export const linesWith = (pattern: RegExp, output: string) =>
  output.split("\n").filter((line) => pattern.test(line.slice(0, 2000)) && !isPassing(line));

export const REFUSED =
  /ECONNREFUSED|connection ?refused|actively refused|Failed to connect to|Can't connect to \w+ server/i;

export const ABSENT =
  /\bENOENT\b|no such file|not found|(?:can(?:not|'t)|could(?: not|n't)|unable to|failed to) (?:find|open|load|read|connect)|does(?: not|n't) exist|\bmissing\b|not (?:set|defined)|must be set|required|KeyError|undefined/i;

const KILLED = /(?:^|\s)Killed(?:: 9)?(?:\s{2,}.*|\s*)$|\bsignal:? (?:killed|9\b)|\b(?:signal|by|with):? '?SIGKILL/;

/** How the shells, Node, Python, Go and make say that a program is not there. */
const NOT_FOUND = [
  /(?:command not found|Unknown command):? '?([^\s']+)/,
  /([^\s:]+): command not found\s*$/,
  /(?:sh|\d+|exec|eval): ([^\s:]+): not found\s*$/,
  /'([^']+)' is not recognized as /,
  /\bspawn(?:Sync)? (\S+) ENOENT/,
  /"([^"]+)": executable file not found/,
  /python[\d.]*(?:\.exe)?: No module named '?([\w.]+)/,
  /^(?:\S*(?:sh|env|make(?:\[\d+\])?)): (?:line \d+: )?['‘]?([^\s:'’]+)['’]?: (?:No such file or directory|Command not found)/,
];

/** `cmd.exe` words its message in the system's language, so this exit code can be the only sign. */
const NOT_FOUND_ON_WINDOWS = 9009;

/** The program that a command could not find. */
export function missingTool({ output }: CommandResult): string | undefined {
  const names = linesWith(/not found|Unknown command|recognized|ENOENT|No module|No such/, output).flatMap((line) =>
    NOT_FOUND.flatMap((pattern) => pattern.exec(line.slice(0, 2000))?.[1] ?? []),
  );
  return names[0]?.replaceAll("`", "").slice(0, 100);
}

/** The signs that mean the same in every place. */
export function commonSigns(ran: CommandResult): Sign[] {
  const { exitCode, output } = ran;
  const tool = missingTool(ran);
  const [refused] = linesWith(REFUSED, output);
  const signs: (Sign | false | undefined | "")[] = [
    tool && {
      cause: `missing ${tool}`,
      text: `It could not find \`${tool}\`. Install that and rehearse again, or change the command.`,
      cure: "command",
    },
    !tool &&
      exitCode === NOT_FOUND_ON_WINDOWS && {
        cause: "missing",
        text: "It could not find a program. Install that and rehearse again, or change the command.",
        cure: "command",
      },
    (exitCode === null || exitCode === 137 || linesWith(KILLED, output).length > 0) && {
      cause: "killed",
      text: "A process was killed, as happens when memory runs out. Free some, and rehearse again.",
    },
    linesWith(/ENOSPC|No space left on device/, output).length > 0 && {
      cause: "full",
      text: "The disk is full. Free some space, and rehearse again.",
    },
    refused && {
      cause: "refused",
      text: `A connection${portIn(refused) ? ` to port ${portIn(refused)}` : ""} was refused. Start the server that it needs, and rehearse again.`,
    },
  ];
  return signs.flatMap((sign) => sign || []);
}

export const portIn = (line: string) => /(?:localhost|\.\d+|::1\]?|port)[:= ]+(\d{2,5})\b/i.exec(line)?.[1];

/** The absolute paths, and those that start with `../`, in some lines of output. */
export const pathsIn = (lines: string[]) =>
  [...new Set(lines.flatMap((line) => line.match(PATH) ?? []))].slice(0, 50).map((path) => path.replace(/\.$/, ""));

const PATH = /(?<![\w./\\-])(?:\.\.|[A-Za-z]:)?[\\/][^\s"'`‘’:,()<>[\]]{2,500}/g;
