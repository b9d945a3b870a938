import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Editor } from "../../controller/ports.ts";
import { limits } from "../../limits.ts";

/** The first few places that spell the name may be comments. */
const TRIED_PLACES = 5;

export const usesOf: Editor["usesOf"] = async (file, name, line) => {
  const document = await vscode.workspace.openTextDocument(file);
  const spelled = new RegExp(`(?<![\\w$])${name.replace(/\W/g, "\\$&")}(?![\\w$])`, "g");
  const distance = (at: vscode.Position) => (line ? Math.abs(at.line + 1 - line) : 0);
  const positions = [...document.getText().matchAll(spelled)]
    .map(({ index }) => document.positionAt(index))
    .sort((one, other) => distance(one) - distance(other));
  const late = sleep(limits.searchMs, undefined, { ref: false });

  async function ask(provider: string, at: vscode.Position) {
    const asking = vscode.commands.executeCommand<(vscode.Location | vscode.LocationLink)[]>(
      provider,
      document.uri,
      at,
    );
    const found = await Promise.race([asking.then((all) => all ?? []), late]);
    if (!found) throw new Error("The language server gave no answer in time. Use search_codebase.");
    return found.map((each) => {
      const [uri, range] =
        "uri" in each ? [each.uri, each.range] : [each.targetUri, each.targetSelectionRange ?? each.targetRange];
      return { path: uri.fsPath, line: range.start.line + 1 };
    });
  }
  for (const at of positions.slice(0, TRIED_PLACES)) {
    const references = await ask("vscode.executeReferenceProvider", at);
    const definitions = await ask("vscode.executeDefinitionProvider", at);
    if (references.length || definitions.length) return { definitions, references };
  }
  return { definitions: [], references: [] };
};
