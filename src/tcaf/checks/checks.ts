import { type Part, saysNone } from "../markdown/parts.ts";
import { hasOpenBracket, maskAsides, maskSpans, spansOf, splitOutside } from "../markdown/spans.ts";
import { isBareCommand, isCommand, startsWithProgram } from "./commands.ts";

/** Without a command, a check is manual. */
export interface Check {
  text: string;
  command?: string;
}

/** These endings say outright what a check is, and are how we print a doubtful one. */
export const MANUAL = " (manual)";
export const COMMAND = " (command: ";

export function readChecks(parts: Part[]): Check[] {
  const checks: Check[] = [];
  let intro: Part | undefined;
  let owner: Part | undefined;
  for (const [at, part] of parts.entries()) {
    const isFence = part.language !== undefined;
    if (intro && !isFence && part.depth <= intro.depth) intro = undefined;
    if (owner && !isFence && part.depth <= owner.depth) owner = undefined;
    const next = parts[at + 1];
    const found = isFence ? fencedChecks(part) : checksIn(part);
    const introduces = next && (next.language !== undefined || next.depth > part.depth);

    if (intro && NOT_A_PLAIN_RUN.test(maskSpans(intro.text))) {
      for (const { text } of found) checks.push({ text: `${intro.text.slice(0, 200)} ${text}` });
    } else if (!isFence && introduces && !found[0]?.command && (/[:：]$/.test(part.text) || hasCommand(next))) {
      intro = part;
    } else if (!owner || isFence) {
      for (const check of found) checks.push(check);
      if (part.depth) owner = part;
    }
  }
  return [...new Map(checks.map((check) => [check.command ?? check.text, check])).values()];
}

function readCheck(text: string): Check {
  if (text.endsWith(MANUAL)) return { text: text.slice(0, -MANUAL.length) };
  const spans = spansOf(text);
  const last = spans.at(-1);
  if (last && text.slice(last.end) === ")" && text.slice(0, last.start).endsWith(COMMAND)) {
    return { text: text.slice(0, last.start - COMMAND.length), command: last.code };
  }
  const [span] = spans;
  if (!span) {
    const end = /\s(?:[—–]\s|\(_*\)\.?$)/.exec(maskAsides(text))?.index ?? text.length;
    const bare = text.slice(0, end).replace(/^(?:run:?|\$) /i, "");
    return isBareCommand(bare) && isRemark(text.slice(end).trim()) ? { text, command: bare } : { text };
  }
  const command = span.code.replace(/^\$ /, "");
  const lead = text.slice(0, span.start).trim();
  const tail = text.slice(span.end).trim();
  if (!isCommand(command)) return { text };
  if (!lead && /^[.。]?$/.test(tail)) return { text: command, command };
  // Among prose, `total` is a name and `npm test` a command.
  const evident = startsWithProgram(command) || /\s-/.test(command) || RUN.test(lead);
  return evident && isLead(lead) && isRemark(tail) ? { text, command } : { text };
}

const RUN = /^(?:(?:then|developer|please) )?(?:re-?run|runs?|execute|repeat)(?: (?:the )?command)?:?$/i;
const NOT_A_PLAIN_RUN =
  /\b(?:not|never|don['’]?t|avoid|skip|manual(?:ly)?|by hand|visual(?:ly)?|browser|review|output|expect\w*|prints?|examples?|if|unless|in|inside|from(?! (?:the )?(?:\w+ )?root)|after)\b/i;
const REMARK =
  /^(?:$|[.。]$|[(（:：#→]|[-–—]{1,2}\s?|(?:(?:should|must|still) )?(?:pass|succeed|exit|compile)|(?:to )?(?:verif|confirm|ensure|make sure|check|run|cover|expect)|and (?:confirm|check|verify|see) [\w ]{0,40}pass(?:es)?\.?$|(?:from|at|in) (?:the )?(?:\w+ )?root)/i;
const CONDITION =
  /\b(?:(?:do not|don['’]t|never) (?:run|execute)|manual(?:ly)?|by hand|browser|then (?:open|click|check|verify)|(?:should|must|to) fail)\b|(?<!(?:tests?|cases?|files?) )\b(?:in|inside|from|cwd:?) (?:the )?(?:`+ ?(?:dir|folder|package)|[\w.-]{1,60}\/|[\w/-]{1,60} (?:dir|folder))|^\W{1,3}(?:run )?(?:in|inside|from) `/i;

function isLead(lead: string): boolean {
  if (!lead || RUN.test(lead)) return true;
  const names = /(?:[:：(]|[-–—]|\b(?:with|via|using|run|running))$/i.test(lead.slice(-12));
  return names && lead.length < 120 && !NOT_A_PLAIN_RUN.test(lead);
}

function isRemark(tail: string): boolean {
  return (REMARK.test(tail) || /^\)\.?$/.test(tail)) && !CONDITION.test(maskSpans(tail).slice(0, 500));
}

function hasCommand(part: Part): boolean {
  return (part.language === undefined ? checksIn(part) : fencedChecks(part)).some((check) => check.command);
}

function checksIn({ text, depth }: Part): Check[] {
  if (depth && (text.endsWith(MANUAL) || maskSpans(text).includes(`${COMMAND}\``))) return [readCheck(text)];
  if (saysNone(text)) return [];
  const several = splitOutside(text, /[,;、，；](?: (?:and|then) )?| (?:and|then) /g).map((piece) =>
    readCheck(piece.text),
  );
  if (several.length > 1 && several.every((check) => check.command)) return several;
  if (depth || hasOpenBracket(text) || /^\W{0,2}(?:do not|don['’]t|never|manual)/i.test(text)) return [readCheck(text)];
  return splitOutside(text, /[;；、]/g).map((piece) => readCheck(piece.text));
}

const SHELL = /^(?:sh|bash|zsh|shell|console|terminal|shell-session|powershell|pwsh|ps1|cmd|bat)$/;

function fencedChecks({ text, language = "" }: Part): Check[] {
  let lines = text
    .replace(/ ?\\\n[ \t]*/g, (joint) => (joint.startsWith(" ") || !joint.endsWith("\n") ? " " : ""))
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  // In a transcript, the lines without a prompt are output.
  const typed = lines.filter((line) => line.startsWith("$ "));
  if (typed.length) lines = typed.map((line) => line.slice(2).trim());
  if (!lines.length) return [];

  const isShell = SHELL.test(language) || typed.length > 0;
  const mayRun = isShell || /^(?:|te?xt)$/.test(language);
  const standsAlone = (line: string) => !/^(?:if|for|while|case) |<<|[|&{(`^]$/.test(line) && hasEvenQuotes(line);
  if (!mayRun || !lines.every((line) => isCommand(line) && standsAlone(line) && (isShell || startsWithProgram(line)))) {
    return [{ text: lines.join(" ⏎ ") }];
  }
  // Each check gets a shell of its own, so lines that rely on an earlier `cd` stay together.
  const stateful = lines.some((line) => /^(?:cd|pushd|export|source|set) (?!.*&&)/.test(line));
  if (stateful && lines.some((line) => line.includes(" #"))) return [{ text: lines.join(" ⏎ ") }];
  return (stateful ? [lines.join(" && ")] : lines).map((command) => ({ text: command, command }));
}

function hasEvenQuotes(line: string): boolean {
  return !/["']/.test(line.replace(/"[^"]*"|'[^']*'/g, ""));
}
