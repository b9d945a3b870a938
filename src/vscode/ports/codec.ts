import * as vscode from "vscode";
import type { Codec } from "../../workspace/target.ts";

export const editorCodec: Codec = {
  async encodingOf(path, bytes) {
    const uri = vscode.Uri.file(path);
    if (!bytes.length) return vscode.workspace.getConfiguration("files", uri).get("encoding", "utf8");
    return (await vscode.workspace.openTextDocument(uri)).encoding;
  },
  view: async (path, bytes) => vscode.workspace.decode(bytes, { uri: vscode.Uri.file(path) }),
  decode: async (bytes, encoding) => vscode.workspace.decode(bytes, { encoding }),
  encode: async (text, encoding) => vscode.workspace.encode(text, { encoding }),
};
