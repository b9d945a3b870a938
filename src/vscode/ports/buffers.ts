import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Problem } from "../../controller/ports.ts";
import { within } from "../../workspace/files/paths.ts";

// What the editor knows about project files. It may have opened them through a link, so paths are compared as real ones.

export function isUnsaved(path: string): boolean {
  const identity = identityOf(path);
  return unsavedFiles().some((file) => identityOf(file) === identity);
}

export const unsavedIn = (root: string) => [...new Set(unsavedFiles().flatMap((file) => pathIn(root, file) ?? []))];

/** The editor's own Save All goes by tabs, and a file that a refactoring has just edited has none yet. */
export async function saveAll(): Promise<void> {
  for (const document of dirtyDocuments()) if (document.uri.scheme === "file") await document.save();
  await vscode.workspace.saveAll();
}

/** With `files.autoSave` on a change of focus, a click in the sidebar starts a save and arrives before its end. */
export async function autoSaved(): Promise<void> {
  const isSaving = (document: vscode.TextDocument) =>
    document.isDirty &&
    !document.isUntitled &&
    vscode.workspace.getConfiguration("files", document).get("autoSave") === "onFocusChange";
  for (let waited = 0; waited < 1500 && vscode.workspace.textDocuments.some(isSaving); waited += 25) await sleep(25);
}

export function problemsIn(root: string): Problem[] {
  return vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) => {
    const serious = diagnostics.filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning);
    const path = serious.length && uri.scheme === "file" && pathIn(root, uri.fsPath);
    if (!path) return [];
    return serious.map(({ range, severity, message }) => ({
      path,
      line: range.start.line + 1,
      severity: severity === vscode.DiagnosticSeverity.Error ? "error" : "warning",
      message,
    }));
  });
}

export function openFilesIn(root: string): { path: string; hasTab: boolean }[] {
  const inTabs = allTabs().flatMap(({ input }) => {
    if (input instanceof vscode.TabInputTextDiff) return [`${input.original}`, `${input.modified}`];
    return input instanceof vscode.TabInputText ? `${input.uri}` : [];
  });
  return vscode.workspace.textDocuments.flatMap(({ uri }) => {
    const path = uri.scheme === "file" && pathIn(root, uri.fsPath);
    return path ? { path, hasTab: inTabs.includes(`${uri}`) } : [];
  });
}

/** A file's path inside the target, if it lies there. */
export const pathIn = (root: string, file: string) => within(root, file) ?? within(root, real(file));

/** The same, but a file elsewhere gets a path that starts with `../`. */
export const pathFrom = (root: string, file: string) =>
  pathIn(root, file) ?? relative(root, real(file)).split(sep).join("/");

/** The file as the editor names it, which differs from its real path in a folder that was opened through a link. */
export function fileUri(root: string, path: string): vscode.Uri {
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => real(uri.fsPath) === root);
  // A folder that was opened through a link has other neighbours than the real one.
  return vscode.Uri.joinPath(folder && !path.startsWith("../") ? folder.uri : vscode.Uri.file(root), path);
}

export const openFolders = () =>
  (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === "file")
    .map(({ uri }) => real(uri.fsPath));

export const allTabs = () => vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);

const dirtyDocuments = () =>
  [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments].filter(({ isDirty }) => isDirty);

/** Text documents, notebooks and custom editors. An untitled document can already have the path that it will be saved to. */
function unsavedFiles(): string[] {
  const tabs = allTabs().filter((tab) => tab.isDirty);
  return [
    ...dirtyDocuments().map(({ uri }) => uri),
    ...tabs.flatMap(({ input }) => (input instanceof vscode.TabInputCustom ? input.uri : [])),
  ]
    .filter(({ scheme, path }) => scheme === "file" || (scheme === "untitled" && path.startsWith("/")))
    .map((uri) => uri.fsPath);
}

/** The same for every name of one file, hard links and other cases included. */
function identityOf(path: string): string {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return ino ? `${dev}:${ino}` : real(path);
  } catch {
    return real(path);
  }
}

function real(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? path : join(real(parent), basename(path));
  }
}

/** The innermost open folder that holds a file, and the file's path in it. */
export function placeOf({ scheme, fsPath }: vscode.Uri): { folder?: string; path?: string } {
  const folders = scheme === "file" ? openFolders().sort((a, b) => b.length - a.length) : [];
  return (
    folders.map((folder) => ({ folder, path: pathIn(folder, fsPath) })).find(({ path }) => path !== undefined) ?? {}
  );
}
