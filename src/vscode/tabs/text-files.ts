import { posix } from "node:path";
import * as vscode from "vscode";

export const schemes = {
  stored: "task-contract-stored",
  proposal: "task-contract-proposal",
  contract: "task-contract-text",
  /** The tab of the diff of several drafts. No text is served under it. */
  drafts: "task-contract-drafts",
} as const;

interface TextSource {
  read(uri: vscode.Uri): Promise<string>;
  write?(uri: vscode.Uri, text: string): Promise<void>;
  /** For a text that can change, or that is read-only among writable ones. */
  stat?(uri: vscode.Uri): Partial<vscode.FileStat>;
  onDidChange?: vscode.Event<vscode.FileChangeEvent[]>;
}

/** Serves texts as files, which unlike virtual documents can be edited, and come back after a reload. */
export function serveTexts(scheme: string, { read, write, stat, onDidChange }: TextSource): vscode.Disposable {
  const refuse = (uri: vscode.Uri) => Promise.reject(vscode.FileSystemError.NoPermissions(uri));
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: onDidChange ?? (() => ({ dispose() {} })),
    watch: () => ({ dispose() {} }),
    stat(uri) {
      // Before it saves, the editor asks for the parent folder, with the file's own query.
      if (uri.path !== queryOf(uri).get("file"))
        return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
      return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0, ...stat?.(uri) };
    },
    readFile: async (uri) => vscode.workspace.encode(await read(uri), { encoding: losslessFor(uri) }),
    writeFile: async (uri, bytes) => write?.(uri, await vscode.workspace.decode(bytes, { uri })),
    readDirectory: () => [],
    createDirectory: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(scheme, provider, { isCaseSensitive: true, isReadonly: !write });
}

/** The path gives the text its name and language, and the query says where it comes from. */
export function textUri(scheme: string, path: string, query: Record<string, string>): vscode.Uri {
  const file = posix.join("/", path);
  return vscode.Uri.from({ scheme, path: file, query: `${new URLSearchParams({ ...query, file })}` });
}

export const queryOf = (uri: vscode.Uri) => new URLSearchParams(uri.query);

/** Only a BOM overrides the encoding settings. It shows in the status bar, so it is left out where they do no harm. */
function losslessFor(uri: vscode.Uri): string {
  const files = vscode.workspace.getConfiguration("files", uri);
  const perLanguage = files.inspect("encoding")?.languageIds?.length;
  return files.get("encoding") === "utf8" && !files.get("autoGuessEncoding") && !perLanguage ? "utf8" : "utf8bom";
}
