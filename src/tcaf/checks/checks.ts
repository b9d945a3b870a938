import type { NamedCheck } from "../../contract/revision.ts";
import { isBareCommand, isCommand, startsWithProgram } from "../../text/commands.ts";
import { wholeWords } from "../../text/cutting.ts";
import { LINE_BREAK } from "../markdown/lines.ts";
import { isFence, type Part, saysNone } from "../markdown/parts.ts";
import { hasOpenBracket, maskAsides, maskSpans, spansOf, splitOutside } from "../markdown/spans.ts";

/** These endings say outright what kind a check is. We print them where the reader would otherwise guess wrong. */
export const MANUAL = " (manual)";
export const COMMAND = " (command: ";
/** Over an `exact` block, the first of these makes its text a command. Anything else makes it a manual check. */
export const EXACT_COMMAND = "Command:";
export const EXACT_MANUAL = "Manual:";

export function readChecks(parts: Part[]): NamedCheck[] {
  const checks: NamedCheck[] = [];
  let intro: Part | undefined;
  let owner: Part | undefined;
  for (const [at, part] of parts.entries()) {
    const staysUnder = (outer?: Part) => outer && (isFence(part) || part.depth > outer.depth);
    if (!staysUnder(intro)) intro = undefined;
    if (!staysUnder(owner)) owner = undefined;
    const found = checksIn(part);
    if (intro && NOT_A_PLAIN_RUN.test(maskSpans(intro.text))) {
      for (const { text } of found) checks.push({ text: `${wholeWords(intro.text, 200)} ${text}` });
    } else if (!found[0]?.command && introduces(part, parts[at + 1])) {
      intro = part;
    } else if (!owner || isFence(part)) {
      for (const check of found) checks.push(check);
      if (part.depth) owner = part;
    }
  }
  return [...new Map(checks.map((check) => [check.command ?? check.text, check])).values()];
}

function readCheck(text: string): NamedCheck {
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

function introduces(part: Part, next?: Part): boolean {
  if (!next || isFence(part) || !(isFence(next) || next.depth > part.depth)) return false;
  return /[:：]$/.test(part.text) || checksIn(next).some((check) => check.command);
}

function checksIn({ text, depth, language, exact }: Part): NamedCheck[] {
  if (exact !== undefined)
    return [text === EXACT_COMMAND && !LINE_BREAK.test(exact) ? { text: exact, command: exact } : { text: exact }];
  if (language !== undefined) return fencedChecks(text, language);
  if (depth && (text.endsWith(MANUAL) || maskSpans(text).includes(`${COMMAND}\``))) return [readCheck(text)];
  if (saysNone(text)) return [];
  const splitAt = (separator: RegExp) => splitOutside(text, separator).map((piece) => readCheck(piece.text));
  const several = splitAt(/[,;、，；](?: (?:and|then) )?| (?:and|then) /g);
  if (several.length > 1 && several.every((check) => check.command)) return several;
  if (depth || hasOpenBracket(text) || /^\W{0,2}(?:do not|don['’]t|never|manual)/i.test(text)) return [readCheck(text)];
  return splitAt(/[;；、]/g);
}

const SHELL = /^(?:sh|bash|zsh|shell|console|terminal|shell-session|powershell|pwsh|ps1|cmd|bat)$/;

function fencedChecks(text: string, language: string): NamedCheck[] {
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
  const mayRun = isShell || (/^(?:|te?xt)$/.test(language) && lines.every(startsWithProgram));
  // Each check gets a shell of its own, so lines that rely on an earlier `cd` stay together.
  const stateful = lines.some((line) => /^(?:cd|pushd|export|source|set) (?!.*&&)/.test(line));
  const runs = (line: string) => isCommand(line) && standsAlone(line) && !(stateful && line.includes(" #"));
  if (!mayRun || !lines.every(runs)) return [{ text: lines.join(" ⏎ ") }];
  return (stateful ? [lines.join(" && ")] : lines).map((command) => ({ text: command, command }));
}

function standsAlone(line: string): boolean {
  return !/^(?:if|for|while|case) |<<|[|&{(`^]$/.test(line) && !/["']/.test(line.replace(/"[^"]*"|'[^']*'/g, ""));
}
