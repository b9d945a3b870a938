import { setImmediate } from "node:timers/promises";
import type { Span } from "./forms.ts";
import { isPassword, PASSWORD_WORD, type Password, roleOf, type Writing } from "./password-look.ts";

// Where a list of names is followed by lists of values, a password stands at the same place as its name.

interface Table {
  /** Ends where the first row starts. Its group `cells` is the list of names. */
  head: RegExp;
  /** Its group `cells` is one list of values. */
  row: RegExp;
  /** How to take a value that has no quotes. Without this, such a value is code. */
  bare?: Writing;
}

const TABLES: Table[] = [
  // user, password = "ada", "…"
  {
    head: /^[ \t]*(?:(?:const|let|var|my|local) |list(?=\())?[[(]?(?<cells>[$@]?[\w.]+(?:, ?[$@]?[\w.]+){1,5000})[\])]? :?= [[(]?/gm,
    row: /(?<cells>.{1,1000})/y,
  },
  {
    head: /\binsert into [^()]{1,100}\((?<cells>[^()]{1,2000})\)\s*values\s*(?=\()/gi,
    row: /(?:\s*,\s*)?\((?<cells>(?:'[^'\\]*(?:\\[\s\S][^'\\]*){0,100000}'|\([^()]{0,300}\)|[^'()]){1,2000})\)/y,
  },
  // Markdown, and what a database's client prints.
  { head: /^(?<cells>[^|\r\n]*\|.*)\r?\n[ +|:]*-[-+|: ]*$/gm, row: /\r?\n(?<cells>[^|\r\n]*\|.*)/y, bare: "word" },
  // CSV. A cell in quotes can have several lines.
  {
    head: /^\uFEFF?(?<cells>"?\w[\w .-]*"?(?:[,;\t]"?\w[\w .-]*"?){1,5000})$/gm,
    row: /\r?\n(?<cells>(?:(?<=[,;\t\n"])"[^"]{0,2000}"|.){1,100000})/y,
    bare: "setting",
  },
];

const LITERAL = /^\s*N?(["'`])(?<value>.*?)\1[\s\]);]*(?:(?:#|\/\/).*)?$/ds;
const BARE = /^\s*(?<value>\S(?:.*\S)?)/ds;
/** Any line of a CSV file could be a heading, so this quick test comes first. A heading may spell "API key" with a space. */
const MAY_NAME_ONE = new RegExp(`${PASSWORD_WORD.source}|key`, "i");
const LONGEST_CELL = 400;
const ROWS_AT_ONCE = 2000;

export const columnsIn = (text: string): Password[] => TABLES.flatMap((table) => [...rowsOf(table, text)].flat());

/** The same for a text of any length. It pauses now and then, since the editor's other extensions share this thread. */
export async function columnsInLong(text: string): Promise<Password[]> {
  const rows: Password[][] = [];
  for (const table of TABLES)
    for (const row of rowsOf(table, text)) if (rows.push(row) % ROWS_AT_ONCE === 0) await setImmediate();
  return rows.flat();
}

/** The passwords of each row. A row with too many or too few cells is passed over. */
function* rowsOf(table: Table, text: string): Generator<Password[]> {
  // Each search needs its own `lastIndex`.
  const [head, row] = [new RegExp(table.head), new RegExp(table.row)];
  for (let found = head.exec(text); found; found = head.exec(text)) {
    const list = found.groups?.cells ?? "";
    if (!MAY_NAME_ONE.test(list)) continue;
    const separator = /[|,;\t]/.exec(list.trim())?.[0] ?? ",";
    const names = list.split(separator).map((name) => name.replace(/[\s"`*]+/g, " ").trim());
    const columns = [...names.entries()].filter(([, name]) => roleOf(name));
    if (!columns.length) continue;
    row.lastIndex = head.lastIndex;
    for (let line = row.exec(text); line; line = row.exec(text)) {
      const values = line.groups?.cells ?? "";
      const cells = cellsOf(values, separator, line.index + line[0].lastIndexOf(values));
      if (cells.length !== names.length) continue;
      head.lastIndex = row.lastIndex;
      yield columns.flatMap(([place, name]) => passwordIn(text, name, cells[place], table.bare) ?? []);
    }
  }
}

/** A separator within quotes or brackets belongs to its cell. */
function cellsOf(list: string, separator: string, offset: number): Span[] {
  const quoted = /(?<!\w)(?:"(?:\\.|""|[^"\\]){0,2000}"|'(?:\\.|''|[^'\\]){0,2000}')|\([^()]{0,300}\)/;
  const cell = new RegExp(`(?<=^|[${separator}])(?:${quoted.source}|[^${separator}])*`, "g");
  return [...list.matchAll(cell)].map(({ 0: text, index }) => [offset + index, offset + index + text.length]);
}

function passwordIn(text: string, name: string, cell: Span | undefined, bare?: Writing): Password | undefined {
  if (!cell || cell[1] - cell[0] > LONGEST_CELL) return undefined;
  const literal = LITERAL.exec(text.slice(...cell));
  const writing = literal ? "quoted" : bare;
  const [from, to] = (literal ?? BARE.exec(text.slice(...cell)))?.indices?.groups?.value ?? [0, 0];
  const span: Span = [cell[0] + from, cell[0] + to];
  const value = text.slice(...span);
  return writing && isPassword(name, value, writing) ? { name, value, span } : undefined;
}
