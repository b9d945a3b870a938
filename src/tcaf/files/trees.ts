import { NEGATION } from "../fields/labels.ts";
import { indentOf, type Line, withoutBullet } from "../markdown/lines.ts";
import { withoutBold } from "../markdown/spans.ts";

/** What stands before a name in a drawn tree, such as "│   ├── " or "|-- ". */
const BRANCH = /^[\s│┃|]*(?:[├└┣┗╰][─━-]*|[|`+\\]-{2,}) */;
const TRUNK = /^[\s│┃|]*$/;
const FOLDER = /^`?([^\s`]+?)(\/?)`?:?(?:\s+((?:[-–—#(←]|\/\/).*))?$/;
/** Ways to write the project's own folder at the top of a tree. */
const ROOT = /^(?:\.|<.*>|[/~].*|(?:(?:project|repo|repository|target)[-_]?)?(?:root)?)$/i;

interface Row {
  line: Line;
  /** Where its name begins. Missing on a line that is part of no list or tree. */
  column?: number;
  isDrawn?: boolean;
}

/** Gives each file in a tree its whole path. The tree can be drawn, indented in a fence, or made of nested bullets. */
export function withoutTrees(lines: Line[]): Line[] {
  const rows = lines.flatMap(rowsOf);
  const folders: { column: number; indent: number; path: string; isDenied: boolean }[] = [];
  let file: number | undefined;
  return rows.flatMap(({ line, column, isDrawn }, at): Line[] => {
    if (column === undefined) {
      folders.length = 0;
      return [line];
    }
    // What is listed under a file is about that file.
    if (folders.length && file !== undefined && column > file) return [line];
    file = undefined;
    while (column <= (folders.at(-1)?.column ?? -1)) folders.pop();
    const parent = folders.at(-1);
    const next = rows[at + 1];
    const [, name, slash, remark = ""] = FOLDER.exec(line.text.slice(0, 500).replace(/^\*\*(.+?)\*\*/, "$1")) ?? [];
    const isFolder = slash || (next?.isDrawn && !/\w\.\w+$/.test(name ?? ""));
    if (name !== undefined && isFolder && (next?.column ?? 0) > column) {
      const path = parent ? `${inside(parent.path, name)}/` : ROOT.test(name) ? "" : `${name}/`;
      const isDenied = parent?.isDenied || NEGATION.test(remark);
      folders.push({ column, indent: parent?.indent ?? line.indent, path, isDenied });
      return [];
    }
    if (!parent && !isDrawn) return [line];
    file = column;
    const text = withoutBold(line.text)
      .replace(/\s+(?:←|<-+)\s*/, " — ")
      .replace(/^(`?)(\S+)/, (_, tick, written) => tick + inside(parent?.path ?? "", written));
    return parent?.isDenied ? [] : [{ ...line, kind: "item", text, indent: parent?.indent ?? line.indent }];
  });
}

const inside = (folder: string, path: string) => (path.startsWith(folder) ? path : folder + path);

function rowsOf(line: Line): Row[] {
  if (line.kind === "item") return [{ line, column: line.indent + 2 }];
  if (line.kind === "text") return rowOf(line, " ".repeat(line.indent) + line.text);
  const isTree = line.kind === "fence" && line.body.some((row) => BRANCH.test(row) || /^\s*\S+\/(?:\s|$)/.test(row));
  if (!isTree) return [{ line }];
  const { indent, afterBlank } = line;
  return line.body.flatMap((row, at) =>
    rowOf({ kind: "item", text: withoutBullet(row.trim()), line: line.line + 1 + at, indent, afterBlank }, row),
  );
}

function rowOf(line: Line, row: string): Row[] {
  if (TRUNK.test(row)) return [];
  const branch = BRANCH.exec(row)?.[0];
  if (!branch) return [{ line, column: indentOf(row) }];
  return [{ line: { ...line, text: row.slice(branch.length).trim() }, column: branch.length, isDrawn: true }];
}
