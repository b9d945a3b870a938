import { withEndings } from "../../../text/lines.ts";
import { locate } from "../../files/paths.ts";
import { visibleText } from "../reads.ts";
import type { Visibility } from "../visibility.ts";
import type { Above } from "./above.ts";
import { type Fields, frontMatterOf } from "./front-matter.ts";

export interface RuleFile {
  path: string;
  /** Where the path leads, with links followed. */
  real: string;
  fields: Fields;
  /** Without front matter, and with its keys hidden. */
  text: string;
}

/** Undefined for a file that is absent, hidden, out of reach or no text. */
export type ReadRule = (path: string) => Promise<RuleFile | undefined>;

/** Reads each file once, however many rules import it. */
export function ruleReader(visibility: Visibility, above?: Above): ReadRule {
  const files = new Map<string, Promise<RuleFile | undefined>>();
  return (path) => {
    const file = files.get(path) ?? read(visibility, path, above);
    files.set(path, file);
    return file;
  };
}

async function read(visibility: Visibility, path: string, above?: Above): Promise<RuleFile | undefined> {
  const inside = await locate(visibility.target.root, path).catch(() => undefined);
  const file = inside ? { ...inside, text: await visibleText(visibility, path) } : await above?.read(path);
  if (!file?.text) return undefined;
  const text = withEndings(file.text, "\n");
  // In an imported YAML file, `---` starts a document.
  const { fields, body } = /\.ya?ml$/i.test(path) ? { fields: new Map(), body: text } : frontMatterOf(text);
  return { path: file.spelled, real: file.real, fields, text: body };
}
