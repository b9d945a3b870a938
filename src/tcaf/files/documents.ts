import { headlineOf } from "../fields/headline.ts";
import { type Line, linesOf, readLines } from "../markdown/lines.ts";
import { partsOf, saysNone } from "../markdown/parts.ts";
import { withoutBold } from "../markdown/spans.ts";
import { entriesIn, readEntries } from "./entries.ts";
import { hasExtension, pathOf, pathsByName } from "./paths.ts";
import { withoutTrees } from "./trees.ts";

/**
 * The files that a bootstrap or adopt reply wants written. Files that it only lists or cites do not count.
 * Undefined if none were found, though the reply does not say that there are none.
 */
export function documentsOf(text: string): string[] | undefined {
  const { lines, drafted } = withoutDrafts(linesOf(text).flatMap(unwrapReply));
  const isReport = lines.some((line) => CANDIDATES.test(titleOf(line)));
  const section = sectionOf(withoutRemarks(lines), isReport ? CANDIDATES : GENERATED);
  let paths = listedIn(section);
  if (!isReport && !paths.length) paths = drafted.length ? drafted : listedIn(openingOf(lines));
  if (!paths.length) return partsOf(section).some((part) => saysNone(part.text)) ? [] : undefined;

  // A bare name gets its directory from the first of these that knows it.
  const words = partsOf(sectionOf(lines, MAPPING)).flatMap((part) => part.text.split(/[\s`,;()|]+/));
  const mapped = words.filter(hasExtension).flatMap((word) => pathOf(word, true) ?? []);
  const homes = [mapped, [...paths, ...drafted], STANDARD_PATHS].map((known) =>
    pathsByName(known.filter((path) => path.includes("/"))),
  );
  return [...new Set(paths.map((path) => homes.find((home) => home.get(path))?.get(path) ?? path))];
}

/** Where TCAF keeps its documents, which reports name without their directory. */
const STANDARD_PATHS = [
  ...["project-brief", "architecture-overview", "backlog"].map((name) => `docs/${name}.md`),
  ...["project-rules", "ai-workflow", "capability-baseline", "task-naming", "project-manifest"].map(
    (name) => `docs/method/${name}.md`,
  ),
];

const CANDIDATES =
  /^(?:the )?(?:(?:minimal|minimum|proposed|recommended|suggested) ){0,2}(?:candidate (?:file|document)s?|(?:file|document) set|set of (?:files|documents))\b/;
const GENERATED =
  /^(?:(?:generated|proposed|recommended|suggested|created|new|drafted) (?:files|documents|docs|(?:file )?(?:list|tree|structure|layout))|(?:files|documents)(?: (?:to (?:be )?)?(?:generate|create|writ|propose|add)\w*)?)(?:$|:| \()/;
const MAPPING = /^(?:canonical )?role.to.path/;
const OTHER_SECTION =
  /^(?:missing, conflicting|missing or|bounded adoption|decisions required|documentation inventory|architecture capability|task source|optional modules|proposals awaiting|unresolved decisions|(?:approved )?deviations|validation|schema version|next (?:developer )?action|(?:document )?drafts?\b)/;

function titleOf(line: Line): string {
  const plain = line.text.slice(0, 200).replaceAll("**", "");
  return plain.replace(/^(?:section )?\d{1,2}[.):]? /i, "").toLowerCase();
}

function sectionOf(lines: Line[], title: RegExp): Line[] {
  const start = lines.findIndex((line) => title.test(titleOf(line)));
  const opener = lines[start];
  if (!opener) return [];
  const inline = /^[^:：]{0,80}[:：](?:\*\*)?(.*)$/.exec(opener.text)?.[1]?.trim();
  const section: Line[] = inline ? [{ ...opener, kind: "text", text: inline }] : [];
  for (const line of lines.slice(start + 1)) {
    const file = fileNamedBy(line);
    const outranks = line.kind === "heading" && (opener.kind !== "heading" || line.level <= opener.level);
    if (!file && (outranks || (opensSection(line) && line.indent <= opener.indent))) break;
    // A file on a line of its own owns the bullets below it, which name its evidence.
    const isTitle = file && (line.kind === "heading" || (line.kind === "text" && /^(?:\*\*|`)/.test(line.text)));
    section.push(isTitle ? { ...line, kind: "heading", level: 6, text: withoutNumber(line.text) } : line);
  }
  return section;
}

function opensSection(line: Line): boolean {
  const title = titleOf(line);
  return !/^new f/.test(title) && [OTHER_SECTION, MAPPING, CANDIDATES, GENERATED].some((known) => known.test(title));
}

/** What stands between the headline and the first section. */
function openingOf(lines: Line[]): Line[] {
  const start = lines.findIndex(headlineOf);
  const end = lines.findIndex((line, at) => at > start && (line.kind === "heading" || opensSection(line)));
  return start < 0 ? [] : lines.slice(start + 1, end < 0 ? undefined : end).filter((line) => line.kind === "item");
}

function unwrapReply(line: Line): Line[] {
  const inner = line.kind === "fence" ? readLines(line.body) : [];
  return inner[0] && headlineOf(inner[0]) ? inner : [line];
}

/** A draft follows its file's name, in a fence or under a title of its own. */
function withoutDrafts(all: Line[]): { lines: Line[]; drafted: string[] } {
  const lines: Line[] = [];
  const drafted: string[] = [];
  let draft: "fenced" | "open" | undefined;
  for (const [at, line] of all.entries()) {
    const next = all[at + 1];
    const fenced = next?.kind === "fence";
    const titled = next?.kind === "heading" && next.level === 1 && !opensSection(next) && !fileNamedBy(next);
    const file = fenced || titled ? fileNamedBy(line) : undefined;
    if (file?.endsWith(".md")) {
      drafted.push(file);
      lines.push(line);
      draft = fenced ? "fenced" : "open";
    } else if (draft === "fenced") draft = undefined;
    else if (!draft || (opensSection(line) && !/^(?:files|documents)/.test(titleOf(line)))) {
      lines.push(line);
      draft = undefined;
    }
  }
  return { lines, drafted };
}

const REMARK =
  /^[*_]{0,2}(?:action|reason|why|purpose|kind|type|change|(?:[\w-]+ )?evidence(?: sources?)?|sources?)[*_]{0,2} ?[:：]/i;

/** What a report says about a document, under its name. The files in it are evidence, and not to be written. */
function withoutRemarks(lines: Line[]): Line[] {
  let owner: Line | undefined;
  let remark: Line | undefined;
  return lines.flatMap((line): Line[] => {
    if (!line.text) return [line];
    if (remark && continuesRemark(line, remark, owner)) return [];
    const followsRemark = remark !== undefined;
    remark = REMARK.test(line.text) ? line : undefined;
    if (remark) return [];
    owner = line;
    return [followsRemark ? { ...line, afterBlank: true } : line];
  });
}

function continuesRemark(line: Line, remark: Line, owner?: Line): boolean {
  if (line.indent !== remark.indent) return line.kind !== "heading" && line.indent > remark.indent;
  // A bare label owns the list below it, unless that is the list of documents going on.
  if (line.kind !== "item" || remark.kind !== "text" || !/[:：]\W*$/.test(remark.text)) return false;
  return !(owner?.kind === "item" && line.indent <= owner.indent && !line.number === !owner.number);
}

function listedIn(section: Line[]): string[] {
  const parts = partsOf(withoutTrees(section)).map((part) => ({ ...part, text: part.text.replace(ROLE, "") }));
  const wanted = readEntries(parts).filter(({ note = "" }) => !LEFT_OUT.test(note));
  return wanted.flatMap(({ path }) => path ?? []).filter(hasExtension);
}

const LEFT_OUT = /^\W*(?:not (?:generated|created|proposed)|skip|omitted|reuse|(?:already )?exist(?:s|ing)\W*$)/i;
const ROLE =
  /^`?(?:project[ _](?:brief|rules|manifest)|architecture[ _]overview|backlog|ai[ _]workflow|capability[ _]baseline|task[ _]naming|additive update|file \d{1,2})`?(?::| →| ->| [-–—]) /i;

function fileNamedBy(line: Line): string | undefined {
  if (line.text.length > 300) return undefined;
  const path = entriesIn(withoutNumber(line.text).replace(ROLE, ""), line.line)[0]?.path;
  return path && hasExtension(path) ? path : undefined;
}

function withoutNumber(title: string): string {
  return withoutBold(title).replace(/^(?:\d{1,2}(?:\.\d{1,2})?[.)]? |draft:? )/i, "");
}
