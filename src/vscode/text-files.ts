import { posix } from "node:path";
import * as vscode from "vscode";

/** The schemes of tabs that the editor brings back in a new window, where it needs them as soon as `activate` is done. */
export const schemes = {
  stored: "task-contract-stored",
  proposal: "task-contract-proposal",
  contract: "task-contract-text",
} as const;

export interface TextSource {
  /** A text, or bytes for the editor to decode. */
  read(uri: vscode.Uri): Promise<string | Uint8Array>;
  write?(uri: vscode.Uri, text: string): Promise<void>;
  /** For a text that can change, or that is read-only among writable ones. */
  stat?(uri: vscode.Uri): Promise<Partial<vscode.FileStat>>;
}

interface Serving {
  isReadonly: boolean;
  onDidChange?: vscode.Event<vscode.FileChangeEvent[]>;
}

/** Serves texts as files, which unlike virtual documents can be edited, and come back after a reload. */
export function serveTexts(
  scheme: string,
  source: () => Promise<TextSource>,
  { isReadonly, onDidChange }: Serving,
): vscode.Disposable {
  const refuse = (uri: vscode.Uri) => Promise.reject(vscode.FileSystemError.NoPermissions(uri));
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: onDidChange ?? (() => ({ dispose() {} })),
    watch: () => ({ dispose() {} }),
    async stat(uri) {
      // Before it saves, the editor asks for the parent folder, with the file's own query.
      if (uri.path !== queryOf(uri).get("file"))
        return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
      return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0, ...(await (await source()).stat?.(uri)) };
    },
    async readFile(uri) {
      const read = await (await source()).read(uri);
      return typeof read === "string" ? vscode.workspace.encode(read, { encoding: losslessFor(uri) }) : read;
    },
    writeFile: async (uri, bytes) => (await source()).write?.(uri, await vscode.workspace.decode(bytes, { uri })),
    readDirectory: () => [],
    createDirectory: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(scheme, provider, { isCaseSensitive: true, isReadonly });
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
