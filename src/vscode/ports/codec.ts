import { LRUCache } from "lru-cache";
import * as vscode from "vscode";
import { hashOf } from "../../workspace/files/snapshot.ts";
import type { Codec } from "../../workspace/target.ts";

/**
 * Each call is a trip to the editor's window, which may be busy or on another machine, and a file's version is read
 * for its step, its diff and the prompts after it.
 */
const decoded = new LRUCache<string, string>({ maxSize: 8_000_000, sizeCalculation: (text) => text.length + 100 });

export const editorCodec: Codec = {
  async encodingOf(path, bytes) {
    const uri = vscode.Uri.file(path);
    if (!bytes.length) return vscode.workspace.getConfiguration("files", uri).get("encoding", "utf8");
    return (await vscode.workspace.openTextDocument(uri)).encoding;
  },
  view: async (path, bytes) => vscode.workspace.decode(bytes, { uri: vscode.Uri.file(path) }),
  async decode(bytes, encoding) {
    const key = `${encoding} ${hashOf(bytes)}`;
    const text = decoded.get(key) ?? (await vscode.workspace.decode(bytes, { encoding }));
    decoded.set(key, text);
    return text;
  },
  encode: async (text, encoding) => vscode.workspace.encode(text, { encoding }),
};
