import * as vscode from "vscode";
import { messageOf } from "../../errors.ts";
import { shownRevision, type Task } from "../../task/state.ts";
import { firstChars } from "../../text/cutting.ts";
import { isPattern, matcherFor } from "../../workspace/files/resolve.ts";
import { listFiles } from "../../workspace/reading/reads.ts";
import type { Target } from "../../workspace/target.ts";
import { warn, withoutIcons } from "../messages.ts";

type Item = vscode.QuickPickItem & { path: string; matches?: string[] };

const shownFiles = 200;

/** Asks for files to add, or for those that an unresolved entry stands for. A typed path can be new or ignored. */
export async function pickFiles(task: Task, target: Target, replacing?: string): Promise<string[]> {
  const revision = shownRevision(task);
  const likely = revision?.unresolved.find((entry) => entry.text === replacing)?.candidates ?? [];
  const picker = vscode.window.createQuickPick<Item>();
  const { promise, resolve } = Promise.withResolvers<string[]>();
  const closed = new AbortController();
  let files = likely;

  // Only the best matches go to the editor, so that a huge tree stays quick.
  function filter(): void {
    // Rows that were replaced a moment after they appeared would lose the click that was meant for them.
    if (picker.busy) return;
    const typed = picker.value.trim();
    const words = typed.toLowerCase().replaceAll("\\", "/").split(/\s+/);
    const ticked = picker.selectedItems;
    const fits = isPattern(typed)
      ? matcherFor(typed)
      : (path: string) => words.every((word) => path.toLowerCase().includes(word));
    const matches = [...files.values().filter(fits).take(shownFiles)];
    const items = matches.map(itemOf);
    if (isPattern(typed) && matches.length > 1) {
      items.unshift({ path: typed, matches, label: `$(files) These ${matches.length} files`, alwaysShow: true });
    }
    // With the typed text as its label, it would come first and take the Enter that was meant for a match.
    if (typed && !isPattern(typed) && !files.includes(typed)) {
      items.push({ path: typed, label: "$(new-file) Use the path as typed", alwaysShow: true });
    }
    picker.items = [...ticked, ...items.filter((item) => !ticked.some(({ path }) => path === item.path))];
    if (ticked.length) picker.selectedItems = ticked;
  }

  picker.title = replacing === undefined ? "Add a File to the Contract" : `Files for "${firstChars(replacing, 80)}"`;
  picker.placeholder = "Search, or type a pattern or the path of a new file";
  picker.canSelectMany = replacing !== undefined;
  picker.busy = true;
  // The sidebar can take the focus back just after the click that opened this.
  picker.ignoreFocusOut = true;
  picker.onDidChangeValue(filter);
  picker.onDidAccept(() => {
    const chosen = picker.selectedItems.length ? picker.selectedItems : picker.activeItems;
    if (chosen.length) resolve(chosen.flatMap((item) => item.matches ?? item.path));
  });
  picker.onDidHide(() => resolve([]));
  picker.show();

  void listFiles(target, closed.signal)
    .then((all) => {
      files = [...new Set([...likely, ...all])].filter((path) => !revision?.files.includes(path));
    })
    .catch((error) => closed.signal.aborted || warn(messageOf(error)))
    .then(() => {
      if (closed.signal.aborted) return;
      picker.busy = false;
      filter();
    });
  return promise.finally(() => {
    closed.abort();
    picker.dispose();
  });
}

const itemOf = (path: string): Item => ({ path, label: withoutIcons(path), alwaysShow: true });
