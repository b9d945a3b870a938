import * as vscode from "vscode";

export interface Row<T> extends vscode.QuickPickItem {
  value: T;
  /** Rows are shown under their group, in the order of `groups`. */
  group?: string;
  isCurrent?: boolean;
}

type Options = { title: string; placeholder: string; groups?: string[] };

/** Unlike `showQuickPick`, this can open on the current choice. `rows` must not reject. */
export function pick<T>(rows: Row<T>[] | Promise<Row<T>[]>, { groups = [], ...texts }: Options) {
  const { promise, resolve } = Promise.withResolvers<T | undefined>();
  const box = vscode.window.createQuickPick<vscode.QuickPickItem & Partial<Row<T>>>();
  Object.assign(box, texts, { busy: true, matchOnDescription: true, ignoreFocusOut: true });
  box.onDidAccept(() => box.selectedItems[0] && resolve(box.selectedItems[0].value));
  box.onDidHide(() => resolve(undefined));
  box.show();
  void Promise.resolve(rows).then((all) => {
    box.items = [...groups, undefined].flatMap((group) => {
      const members = all.filter((row) => row.group === group);
      return members.length ? [{ label: group ?? "", kind: vscode.QuickPickItemKind.Separator }, ...members] : [];
    });
    const current = all.find((row) => row.isCurrent);
    if (current && !box.value) box.activeItems = [current];
    box.busy = false;
  });
  return promise.finally(() => box.dispose());
}

interface Question {
  title: string;
  prompt: string;
  other?: string;
  value?: string;
  groups?: string[];
  /** A warning about what is typed, which does not stop it from being entered. */
  caution?(typed: string): Promise<string | undefined>;
}

/** One of the rows, or whatever is typed in their place. */
export async function pickOrType(
  rows: Row<string>[],
  { other = "", groups, caution, ...box }: Question,
): Promise<string | undefined> {
  if (rows.length > 0) {
    const isCurrent = Boolean(box.value);
    const typeIt = { label: `$(edit) ${other}`, value: "", alwaysShow: true, isCurrent };
    const picked = await pick([...rows, typeIt], { title: box.title, placeholder: box.prompt, groups });
    if (picked !== "") return picked;
  }
  async function validateInput(typed: string) {
    if (!typed.trim()) return "This cannot be empty.";
    const message = await caution?.(typed.trim());
    return message ? { message, severity: vscode.InputBoxValidationSeverity.Warning } : undefined;
  }
  return (await vscode.window.showInputBox({ ...box, validateInput, ignoreFocusOut: true }))?.trim();
}
