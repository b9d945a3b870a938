import { entriesIn, readEntries } from "./entries.ts";
import type { Line } from "./lines.ts";
import { partsOf } from "./parts.ts";
import { hasExtension, pathOf } from "./paths.ts";
import { withoutBold } from "./spans.ts";

/** The files that a bootstrap or adopt reply wants written. Its inventories, evidence and drafts name others. */
export function fileSetOf(lines: Line[]): string[] {
  const mapped = pathsMentioned(sectionOf(lines, MAPPING));
  let paths = listedIn(sectionOf(lines, CANDIDATES));
  if (!lines.some((line) => CANDIDATES.test(titleOf(line)))) {
    paths = listedIn(sectionOf(lines, GENERATED));
    if (!paths.length) paths = draftTitles(lines);
  }
  const homes = [mapped, paths, STANDARD_PATHS].map(byName);
  const full = paths.map((path) =>
    path.includes("/") ? path : (homes.find((home) => home.get(path))?.get(path) ?? path),
  );
  return [...new Set(full)];
}

/** Where TCAF keeps its documents, which reports name without their directory. */
const STANDARD_PATHS = [
  ...["project-brief", "architecture-overview", "backlog"].map((name) => `docs/${name}.md`),
  ...["project-rules", "ai-workflow", "capability-baseline", "task-naming", "project-manifest"].map(
    (name) => `docs/method/${name}.md`,
  ),
];

const CANDIDATES = /^(?:minimal |proposed )?candidate files?(?: set)?\b/;
const GENERATED =
  /^(?:(?:generated|proposed|created|new|drafted) (?:files|documents|docs)|(?:files|documents)(?: (?:to (?:be )?)?(?:generate|create|writ|propose)\w*)?)(?:$|:| \()/;
const MAPPING = /^(?:canonical )?role.to.path/;
const OTHER_SECTION =
  /^(?:missing, conflicting|missing or|bounded adoption|decisions required|documentation inventory|architecture capability|task source|optional modules|proposals awaiting|unresolved decisions|open decisions|(?:approved )?deviations|validation|schema version|next (?:developer )?action|(?:document )?drafts?\b)/;

function titleOf(line: Line): string {
  if (!("text" in line)) return "";
  const plain = line.text.slice(0, 200).replaceAll("**", "");
  return plain.replace(/^(?:section )?\d{1,2}[.):]? /i, "").toLowerCase();
}

function sectionOf(lines: Line[], title: RegExp): Line[] {
  const start = lines.findIndex((line) => title.test(titleOf(line)));
  const opener = lines[start];
  if (!opener || !("text" in opener)) return [];
  const inline = /^[^:：]{0,80}[:：](?:\*\*)?(.+)$/
    .exec(opener.text)?.[1]
    ?.replace(/^\*\*$/, "")
    .trim();
  const section: Line[] = inline ? [{ ...opener, kind: "text", text: inline }] : [];
  for (const [at, line] of lines.entries()) {
    if (at <= start) continue;
    const name = titleOf(line);
    const namesFile = name !== "" && fileNamedBy(line) !== undefined;
    const isOther = [OTHER_SECTION, MAPPING, GENERATED].some((other) => other.test(name)) && !/^new files/.test(name);
    const outranks = line.kind === "heading" && (opener.kind === "heading" ? line.level <= opener.level : true);
    if (!namesFile && (outranks || (isOther && line.indent <= opener.indent))) break;
    // A draft that isn't fenced starts with its own title.
    if (line.kind === "heading" && line.level === 1 && !namesFile) break;
    const isDraft = line.kind === "fence" && section.length > 0;
    if (!isDraft) section.push(namesFile && line.kind === "text" && line.afterBlank ? asHeading(line) : line);
  }
  return section;
}

/** A file on a line of its own owns the bullets below it, which name its evidence. */
function asHeading(line: Line & { text: string }): Line {
  return /^(?:\*\*|`)/.test(line.text) ? { ...line, kind: "heading", level: 6 } : line;
}

function listedIn(section: Line[]): string[] {
  const parts = partsOf(section).map((part) => ({ ...part, text: withoutRole(part.text) }));
  return readEntries(parts).flatMap(({ path, note = "" }) =>
    path && hasExtension(path) && !/^\W*(?:not (?:generated|created|proposed)|skip|omitted|reuse)/i.test(note)
      ? [path]
      : [],
  );
}

function withoutRole(text: string): string {
  return text.replace(
    /^`?(?:project[ _](?:brief|rules|manifest)|architecture[ _]overview|backlog|ai[ _]workflow|capability[ _]baseline|task[ _]naming|additive update|file \d{1,2})`?(?::| →| ->| [-–—]) /i,
    "",
  );
}

function fileNamedBy(line: Line): string | undefined {
  if (!("text" in line) || line.text.length > 300) return undefined;
  const text = withoutRole(withoutBold(line.text).replace(/^(?:\d{1,2}(?:\.\d{1,2})?[.)]? |draft:? )/i, ""));
  const path = entriesIn(text, line.line)[0]?.path;
  return path && hasExtension(path) ? path : undefined;
}

function draftTitles(lines: Line[]): string[] {
  return lines.flatMap((line, at) => {
    const next = lines[at + 1];
    const isTitle =
      line.kind === "heading" || next?.kind === "fence" || (line.kind === "text" && next?.kind === "heading");
    const path = isTitle ? fileNamedBy(line) : undefined;
    return path?.endsWith(".md") ? [path] : [];
  });
}

function pathsMentioned(lines: Line[]): string[] {
  const words = partsOf(lines).flatMap((part) => part.text.split(/[\s`,;()|]+/));
  return words.flatMap((word) => (hasExtension(word) ? (pathOf(word, true) ?? []) : []));
}

/** Each file name with its one full path, or with none when several share it. */
function byName(paths: string[]): Map<string, string | undefined> {
  const homes = new Map<string, string | undefined>();
  for (const path of new Set(paths)) {
    const name = path.slice(path.lastIndexOf("/") + 1);
    if (name !== path) homes.set(name, homes.has(name) ? undefined : path);
  }
  return homes;
}
