import { locate } from "../files/paths.ts";
import { isReadable, type Visibility } from "./visibility.ts";

export interface FileLine {
  path: string;
  line: number;
}

/** Where a language server finds the name that a file has, on this line if one is given. Paths are absolute. */
export type UsesOf = (file: string, name: string, line?: number) => Promise<Uses>;
type Uses = Record<"definitions" | "references", FileLine[]>;

const MOST_FILES = 300;
const MOST_LINES = 30;

/** Lists the files and lines of the uses, without their text. Files hidden from the model are left out. */
export async function describeUses(visibility: Visibility, { definitions, references }: Uses): Promise<string> {
  async function rows(uses: FileLine[]): Promise<string> {
    const listed: string[] = [];
    for (const [path, all] of Map.groupBy(uses, (use) => use.path)) {
      const location = await locate(visibility.target.root, path).catch(() => undefined);
      const lines = [...new Set(all.map(({ line }) => line))];
      const more = lines.length > MOST_LINES ? ` and ${lines.length - MOST_LINES} more` : "";
      if (location && isReadable(await visibility.verdictAt(location)))
        listed.push(`${location.real}: ${lines.slice(0, MOST_LINES).join(", ")}${more}`);
    }
    const more = listed.length > MOST_FILES ? `\n[${listed.length - MOST_FILES} more files are cut.]` : "";
    return (listed.sort().slice(0, MOST_FILES).join("\n") || "None found.") + more;
  }
  return `Defined in (file: lines)\n${await rows(definitions)}\n\nUsed in\n${await rows(references)}\n\nStrings, comments and files that no language server knows are not included. Search for those.`;
}
