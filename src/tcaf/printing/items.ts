import type { FileChange } from "../../contract/contract.ts";
import type { NamedCheck, Outline, PlannedFile } from "../../contract/revision.ts";
import { code } from "../../text/quoting.ts";
import { COMMAND, MANUAL, readChecks } from "../checks/checks.ts";
import { ACTION_NOTE, readEntries, SPECIAL_NOTE } from "../files/entries.ts";
import { EXACT } from "../files/paths.ts";
import { LINE_BREAK, linesOf } from "../markdown/lines.ts";
import { partsOf } from "../markdown/parts.ts";
import { withoutBold } from "../markdown/spans.ts";

/** A move onto an existing file is printed as two entries: the deletion of that file, and then the move. */
export const withDeletion = (file: PlannedFile): FileChange[] =>
  file.replaces ? [{ path: file.path, action: "delete", change: "" }, file] : [file];

/** The plainest one-line item that reads back with this file's path. */
export function fileItem({ path, action, change, from, command, replace }: FileChange): string {
  if (LINE_BREAK.test(path)) throw new Error("A contract can't name a file with a line break in its name. Rename it.");
  const special = from
    ? `move from ${code(from)}`
    : command
      ? `generate with ${code(command)}`
      : replace && `replace exactly ${code(unfailing(replace))}`;
  const verb = special || (action !== "edit" || ACTION_NOTE.test(change) || SPECIAL_NOTE.test(change) ? action : "");
  const note = [verb, oneLine(change)].filter(Boolean).join(": ");
  const forms = [code(path), `${code(path)} ${EXACT}`];
  const readsBack = (item: string) => {
    const entries = readEntries(partsOfItem(item));
    return entries.length === 1 && entries[0]?.path === path;
  };
  return [...(note ? forms.map((form) => `${form} — ${note}`) : []), ...forms].find(readsBack) ?? code(path);
}

/** JSON with an escape for whatever the reader would tidy: marks, runs of spaces and unusual characters. */
const unfailing = (value: unknown) =>
  JSON.stringify(value).replace(
    /[`*<]|_(?=_)| (?= )|[^ -~]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** The plainest one-line item that reads back with this check's command, or as manual if it has none. */
export function checkItem({ text, command }: NamedCheck): string {
  if (command && LINE_BREAK.test(command))
    throw new Error("A check's command must be one line. Join its lines with &&.");
  const label = withoutBold(oneLine(text)) || "Check";
  const readsBack = (item: string) => {
    const checks = readChecks(partsOfItem(item));
    return checks.length === 1 && checks[0]?.command === (command || undefined);
  };
  if (!command) return readsBack(label) ? label : label + MANUAL;
  const plain = text === command || !text.trim() ? code(command) : label;
  const stated = (name: string) => `${name.trim() || "Check"}${COMMAND}${code(command)})`;
  return [plain, stated(label), stated(label.replace(/[`"()[\]{}]/g, ""))].find(readsBack) ?? stated("Check");
}

function partsOfItem(item: string) {
  const lines = linesOf(`- ${item}`);
  return lines.length === 1 ? partsOf(lines) : [];
}

export function oneLine(text: string): string {
  const lines = text.split(LINE_BREAK).map((line) => line.trim());
  return lines.filter(Boolean).join(" ");
}

/** The format command is printed and read as a check is. */
export const formatOf = ({ format }: Outline["terms"]): NamedCheck[] =>
  format ? [{ text: format, command: format }] : [];
