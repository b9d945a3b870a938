import * as vscode from "vscode";
import { refuse } from "../../task/refusal.ts";
import type { Target } from "../../workspace/target.ts";
import { withoutIcons } from "../messages.ts";
import { fileUri } from "../ports/buffers.ts";
import { fileFinder } from "../views/cited-files.ts";

/** Opens a file at a line. A model may have named it, so the path can fit several files, or none. */
export async function showLine(target: Target, written: string, line: number): Promise<void> {
  const paths = await fileFinder(target)(written);
  if (!paths.length) refuse(`The project has no file ${written}.`);
  const items = paths.map((path) => ({ path, label: withoutIcons(path) }));
  const placeHolder = `Several files are called ${written}`;
  const chosen = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { placeHolder });
  if (!chosen) return;
  const at = new vscode.Position(Math.max(0, line - 1), 0);
  await vscode.window.showTextDocument(fileUri(target.root, chosen.path), { selection: new vscode.Range(at, at) });
}
