import { withEndings } from "../../../text/lines.ts";
import { locate } from "../../files/paths.ts";
import { visibleText } from "../reads.ts";
import type { Visibility } from "../visibility.ts";
import { type Fields, frontMatterOf } from "./front-matter.ts";

export interface RuleFile {
  path: string;
  /** Where the path leads, with links followed. */
  real: string;
  fields: Fields;
  /** Without front matter, and with its keys hidden. */
  text: string;
}

/** Undefined for a file that is absent, hidden, outside the project or no text. */
export type ReadRule = (path: string) => Promise<RuleFile | undefined>;

/** Reads each file once, however many rules import it. */
export function ruleReader(visibility: Visibility): ReadRule {
  const files = new Map<string, Promise<RuleFile | undefined>>();
  return (path) => {
    const file = files.get(path) ?? read(visibility, path);
    files.set(path, file);
    return file;
  };
}

async function read(visibility: Visibility, path: string): Promise<RuleFile | undefined> {
  const visible = await visibleText(visibility, path);
  const location = visible && (await locate(visibility.target.root, path).catch(() => undefined));
  if (!visible || !location) return undefined;
  const text = withEndings(visible, "\n");
  // In an imported YAML file, `---` starts a document.
  const { fields, body } = /\.ya?ml$/i.test(path) ? { fields: new Map(), body: text } : frontMatterOf(text);
  return { path: location.spelled, real: location.real, fields, text: body };
}
