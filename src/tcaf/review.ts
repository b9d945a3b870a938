import { type Line, linesOf, readLines } from "./markdown/lines.ts";

type Opinion = "met" | "not met" | "unclear";

export interface Review {
  verdict?: string;
  criteria: { text: string; opinion: Opinion; note: string }[];
}

interface Answer {
  number?: number;
  text: string;
}

/** A VALIDATE reply's opinion on each criterion. One that it skips, or answers both ways, is unclear. */
export function parseReview(text: string, criteria: string[]): Review {
  const lines = linesOf(text).flatMap((line) =>
    line.kind === "fence" && /^(?:|te?xt|md|markdown)$/.test(line.language) ? readLines(line.body) : [line],
  );
  const judged = answersOf(lines).flatMap((answer) => {
    const opinion = opinionOf(answer.text);
    return opinion ? [{ ...answer, ...opinion }] : [];
  });
  const numbered = Map.groupBy(judged, (answer) => answer.number);
  // A list that says "1." on every line is numbered by its order.
  const inOrder = judged.length === criteria.length && numbered.size === 1;
  const verdict = verdictOf(lines);
  return {
    ...(verdict ? { verdict } : {}),
    criteria: criteria.map((criterion, at) => {
      const [answer, ...others] = inOrder ? judged.slice(at, at + 1) : (numbered.get(at + 1) ?? []);
      if (!answer) return { text: criterion, opinion: "unclear", note: "The review doesn't answer this." };
      const agreed = others.every((other) => other.opinion === answer.opinion);
      return agreed
        ? { text: criterion, opinion: answer.opinion, note: answer.note }
        : { text: criterion, opinion: "unclear", note: "The review answers this in more than one way." };
    }),
  };
}

const NUMBER = /^(?:(?:acceptance )?criterion |AC ?|#)?(\d{1,3})(?:[.):]| [-–—]|$)(?: |$)/i;
const OTHER_SECTION = /^(?:(?:reported )?checks?(?: results)?|(?:final )?verdict):?$/i;
const VERDICT_LABEL = /^\W{0,4}(?:(?:final|overall) )?(verdict|outcome|result|overall)(?:$| ?[:：—–-])/i;
const VERDICT = /^\W{0,8}(PASS|FAIL|PARTIAL|BLOCKED|READY[ _]FOR[ _]CHECK)(?:ED)?\b(?! ?[|/])/i;

function answersOf(lines: Line[]): Answer[] {
  const answers: Answer[] = [];
  let open: (Answer & { line: Line }) | undefined;
  let elsewhere = false;
  for (const line of lines) {
    // The checks and the verdict use the same words, and the checks the same numbers.
    const title = line.kind === "text" || line.kind === "heading" ? plain(line.text).slice(0, 80) : "";
    if (OTHER_SECTION.test(title)) elsewhere = !!open && !!opinionOf(open.text) && line.indent <= open.line.indent;
    else if (/criteri/i.test(title)) elsewhere = false;
    if (elsewhere) continue;
    if (line.kind === "table") {
      for (const { cells } of line.rows.slice(1)) answers.push(numberedAnswer(plain(cells.join(" — "))));
    }
    if (!line.text && line.kind !== "item") continue;
    const number = line.kind === "item" && line.number;
    const answer = numberedAnswer(plain(number ? `${number}. ${line.text}` : line.text));
    const nested = open && line.indent > open.line.indent;
    const awaited =
      open?.number !== undefined && line.kind !== "heading" && open.text.length < 1000 && !opinionOf(open.text);
    const wrapped = line.kind === "text" && !line.afterBlank && !opinionOf(answer.text);
    if (!nested && VERDICT_LABEL.test(answer.text) && !(awaited && /^result/i.test(answer.text))) open = undefined;
    else if (open && (nested || (answer.number === undefined && (awaited || wrapped))))
      open.text += ` — ${answer.text}`;
    else {
      open = { ...answer, line };
      answers.push(open);
    }
  }
  return answers;
}

function numberedAnswer(text: string): Answer {
  const match = NUMBER.exec(text);
  return match ? { number: Number(match[1]), text: text.slice(match[0].length) } : { text };
}

const WORDS =
  "(not[ _-](?:fully |yet )?(?:met|satisfied)|unmet|fail(?:ed)?)|(unclear|unknown|unverified|not verified|partial(?:ly(?: met)?)?|partly met)|(met|satisfied|pass(?:ed)?)";
// The word must stand apart from the sentence: "the limit is met by…" gives no opinion.
const OPINION = new RegExp(
  `(?:^|[-–—:：(\\[→.]|\\p{Extended_Pictographic}\\uFE0F?) {0,2}(?:${WORDS})(?= {0,2}(?:$|[–—:：.,;()\\]]|- |\\p{Extended_Pictographic}))`,
  "giu",
);
const SHOUTED = new RegExp(`^\\W{0,4}(?:${WORDS.toUpperCase()})\\b(?! ?[|/])`);

function opinionOf(text: string): { opinion: Opinion; note: string } | undefined {
  const matches = [...text.slice(0, 2000).matchAll(OPINION)];
  const match = SHOUTED.exec(text) ?? matches.find(([words]) => words === words.toUpperCase()) ?? matches[0];
  if (!match) return undefined;
  const note = text.slice(match.index + match[0].length).replace(/^[\s\p{Extended_Pictographic}–—:：.,;)\]-]+/u, "");
  return { opinion: match[1] ? "not met" : match[2] ? "unclear" : "met", note };
}

function verdictOf(lines: Line[]): string | undefined {
  const texts = lines.filter((line) => line.text).map((line) => plain(line.text));
  const stated = texts.flatMap((text, at) => {
    const label = VERDICT_LABEL.exec(text);
    const word = label && VERDICT.exec(text.slice(label[0].length).trim() || (texts[at + 1] ?? ""))?.[1];
    return word ? [{ word, firm: label[1]?.toLowerCase() === "verdict" }] : [];
  });
  const opening = VERDICT.exec(texts[0] ?? "")?.[1];
  const shouted = lines[0]?.kind !== "item" && opening === opening?.toUpperCase() ? opening : undefined;
  const word = stated.findLast(({ firm }) => firm)?.word ?? shouted ?? stated.at(-1)?.word;
  return word?.toUpperCase().replaceAll("_", " ");
}

function plain(text: string): string {
  return text.replace(/(?<!\/)\*\*(?!\/)/g, "").replace(/[`_*](MET|NOT MET|UNCLEAR)[`_*]/g, "$1");
}
