import { join } from "node:path";
import * as z from "zod";
import type { HostTool } from "../../agent/agent.ts";
import { printable } from "../../text/printable.ts";
import { locate } from "../../workspace/files/paths.ts";
import { visibleText } from "../../workspace/reading/tools.ts";
import { isReadable, visibilityOf } from "../../workspace/reading/visibility.ts";
import type { Target } from "../../workspace/target.ts";
import { jsonSchemaOf } from "../answers/listener.ts";
import type { Editor, Place } from "../ports.ts";

const input = z.object({ path: z.string(), name: z.string().min(1), line: z.coerce.number().nullish() });
const shown = z.object({
  path: z.string().describe("A file that has the name"),
  name: z.string(),
  line: z.number().optional(),
});
const MOST_FILES = 300;

/** The editor's language servers, under the rules of the read tools. It gives places, and no text. */
export function referencesTool(target: Target, usesOf: NonNullable<Editor["usesOf"]>): HostTool {
  return {
    name: "find_references",
    description: "Find a symbol's definition and every use of it, by the editor's language server.",
    inputSchema: jsonSchemaOf(shown),
    describe: (raw) => printable(`Find the uses of ${input.safeParse(raw).data?.name.slice(0, 100) ?? "a name"}`),
    async run(raw) {
      const { data, error } = input.safeParse(raw);
      if (error) throw new Error(z.prettifyError(error));
      const visibility = await visibilityOf(target);
      if (!(await visibleText(visibility, data.path)).includes(data.name))
        throw new Error(`${data.path} is no file that you can read, or does not have ${data.name}.`);
      const { real } = await locate(target.root, data.path);
      const found = await usesOf(join(target.root, real), data.name, data.line ?? undefined);

      async function rows(places: Place[]): Promise<string> {
        const listed: string[] = [];
        for (const [path, all] of Map.groupBy(places, (place) => place.path)) {
          const location = await locate(target.root, path).catch(() => undefined);
          if (location && isReadable(await visibility.verdictAt(location)))
            listed.push(`${location.real}: ${[...new Set(all.map(({ line }) => line))].slice(0, 30).join(", ")}`);
        }
        const more = listed.length > MOST_FILES ? `\n[${listed.length - MOST_FILES} more files are cut.]` : "";
        return (listed.sort().slice(0, MOST_FILES).join("\n") || "None found.") + more;
      }
      return `Defined in (file: lines)\n${await rows(found.definitions)}\n\nUsed in\n${await rows(found.references)}\n\nStrings, comments and files that no language server knows are not included. Search for those.`;
    },
  };
}
