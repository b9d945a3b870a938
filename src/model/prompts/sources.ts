import { posix } from "node:path";
import { offers } from "../../agent/policy.ts";
import type { FileChange } from "../../contract/contract.ts";
import { isTestPath } from "../../text/tests.ts";
import { SOURCE } from "../../workspace/reading/file-kinds.ts";
import { namedIn, pathsIn } from "../../workspace/reading/likely-files.ts";
import { visibleText } from "../../workspace/reading/reads.ts";
import { visibilityOf } from "../../workspace/reading/visibility.ts";
import type { Target } from "../../workspace/target.ts";
import { type Showing, shownText, sizeOf } from "./showing.ts";
import type { Shown } from "./types.ts";

const MOST_SOURCES = 8;

/**
 * The other files that a writer needs: those in its entry's `read` and, for a new file, those that its instruction names
 * and a sample test. The model could read each of them itself, at the cost of a request.
 */
export async function sourcesFor(
  target: Target,
  { path, change, read = [] }: FileChange,
  { words, room, budget, policy, signal, isNew }: Showing & { isNew: boolean },
  besides: string[],
): Promise<Shown[]> {
  if (!offers(policy, "read_files") || !(read.length || isNew)) return [];
  const visibility = await visibilityOf(target);
  const paths = isNew ? await pathsIn(visibility, signal) : [];
  const named = [...read, ...namedIn(change, paths), ...modulesIn(change, path, paths)];
  const wanted = [...new Set(named)].filter((each) => !besides.includes(each)).slice(0, MOST_SOURCES);
  const shown: Shown[] = [];
  let left = Math.min(room, budget.likelyFiles.all);
  for (const [at, each] of wanted.entries()) {
    const text = await visibleText(visibility, each);
    const file = text && shownText(each, text, words, Math.min(budget.excerpt, left / (wanted.length - at)));
    if (file) shown.push(file);
    if (file) left -= sizeOf(file);
  }

  const isSample = (other: string) => isTestPath(other) && posix.extname(other) === posix.extname(path);
  const wantsSample = isNew && SOURCE.test(path) && isTestPath(path) && !shown.some((file) => isSample(file.path));
  const samples =
    wantsSample && budget.sampleTest ? paths.filter((each) => isSample(each) && !besides.includes(each)) : [];
  for (const sample of likeliestFirst(samples, path).slice(0, 5)) {
    const text = await visibleText(visibility, sample);
    if (text?.trim()) return [...shown, shownText(sample, text, "", Math.min(left, budget.sampleTest))];
  }
  return shown;
}

/** The files that a text names as an import would, such as `./parse` or `shop.cart`, as seen from the file `own`. */
function modulesIn(text: string, own: string, paths: string[]): string[] {
  const relative = (text.match(/(?<![\w./])\.\.?\/[\w./-]*\w/g) ?? []).map((name) =>
    posix.join(posix.dirname(own), name),
  );
  const dotted = own.endsWith(".py")
    ? (text.match(/\b\w+(?:\.\w+)+/g) ?? []).map((name) => name.replaceAll(".", "/"))
    : [];
  const moduleOf = (path: string) => path.replace(/(?:\/index|\/__init__|\/mod)?\.\w+$/, "");
  const [exact, anywhere] = [new Set(relative.map(moduleOf)), dotted.map((name) => `/${name}`)];
  const isNamed = (name: string) => exact.has(name) || anywhere.some((end) => `/${name}`.endsWith(end));
  return exact.size + anywhere.length ? paths.filter((path) => SOURCE.test(path) && isNamed(moduleOf(path))) : [];
}

/** A test beside the new one, and named in its way, is most likely written for the same runner. */
function likeliestFirst(tests: string[], own: string): string[] {
  const folders = posix.dirname(own).split("/");
  const kindOf = (path: string) => /^test_|[._-]?(?:test|spec)s?\.\w+$/i.exec(posix.basename(path))?.[0];
  function score(path: string): number {
    const others = posix.dirname(path).split("/");
    const differs = folders.findIndex((folder, at) => folder !== others[at]);
    const shared = differs < 0 ? folders.length : differs;
    return (kindOf(path) === kindOf(own) ? 100 : 0) + 2 * shared - (others.length - shared);
  }
  return tests
    .map((path) => ({ path, score: score(path) }))
    .sort((one, other) => other.score - one.score)
    .map(({ path }) => path);
}
