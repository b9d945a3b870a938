import { isAbsolute } from "node:path";
import { viewText } from "../../files/encoding.ts";
import { locate } from "../../files/paths.ts";
import { inertGitIn, literal, recordsOf } from "../../git/process.ts";
import { spelling } from "../../git/repository.ts";
import { sendable } from "../door.ts";
import { bytesAt, kindAt } from "../drafts.ts";
import { topAbove } from "../repository-top.ts";
import { isReadable, isVisible, type Visibility, visibilityOf } from "../visibility.ts";
import { filesAt, type RuleSource, sourcesAt } from "./sources.ts";

/** The part of the repository outside the target. Every path that goes in or out starts from the target. */
export interface Above {
  /** From the repository's root down. */
  sources: { source: RuleSource; files: string[] }[];
  /** The text of one of those files, or of tracked Markdown, with its keys hidden. */
  read(path: string): Promise<{ spelled: string; real: string; text: string } | undefined>;
}

const MARKDOWN = /\.(?:md|mdc|markdown)$/i;

export const isOutside = (path: string) => /^\.\.(?:\/|$)/.test(path);

export async function aboveOf(inner: Visibility): Promise<Above | undefined> {
  const { target } = inner;
  const { top, levels = [] } = (await topAbove(inner)) ?? {};
  if (!top) return undefined;
  const { fromTop, fromRoot } = spelling(top, target.root);
  // Drafts and what the developer has opened to reading are the target's own.
  const { ripgrep, codec, ownKeys } = target;
  const outer = await visibilityOf({ root: top, ripgrep, codec, ownKeys, readable: [] });

  const sources: Above["sources"] = [];
  for (const source of await sourcesAt(outer.target, levels.toReversed().map(fromTop))) {
    const files = (await filesAt(outer, source)).map(fromRoot);
    sources.push({ source: { ...source, base: fromRoot(source.base), root: fromRoot("") }, files });
  }
  const ruleFiles = new Set(sources.flatMap(({ files }) => files));

  async function isTrackedMarkdown(path: string): Promise<boolean> {
    if (!MARKDOWN.test(path)) return false;
    const git = await inertGitIn(outer.target.root);
    return recordsOf(await git(["ls-files", "-z", "--cached", "--", literal(path)])).includes(path);
  }

  async function read(path: string) {
    const location = await locate(outer.target.root, isAbsolute(path) ? path : fromTop(path));
    const [spelled, real] = [fromRoot(location.spelled), fromRoot(location.real)];
    if (!isOutside(real) || !isVisible(await outer.verdictAt(location))) return undefined;
    if (!isOutside(spelled) && !isReadable(await inner.verdictOf(spelled))) return undefined;
    // On macOS and Windows, `AGENTS.md` also finds `agents.md`.
    const isRule = ruleFiles.has(real) || (ruleFiles.has(spelled) && spelled.toLowerCase() === real.toLowerCase());
    if ((await kindAt(outer.target, location.real)) !== "file") return undefined;
    const bytes = (isRule || (await isTrackedMarkdown(location.real))) && (await bytesAt(outer.target, location.real));
    if (!bytes) return undefined;
    return { spelled, real, text: await sendable(target, await viewText(outer.target, location.real, bytes)) };
  }

  return { sources, read: (path) => read(path).catch(() => undefined) };
}
