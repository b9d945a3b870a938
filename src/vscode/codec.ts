import { isUtf8 } from "node:buffer";
import * as vscode from "vscode";
import type { Codec } from "../workspace/target.ts";

export const editorCodec: Codec = {
  async encodingOf(path, bytes) {
    const uri = vscode.Uri.file(path);
    if (bytes.length) return (await vscode.workspace.openTextDocument(uri)).encoding;
    return vscode.workspace.getConfiguration("files", uri).get("encoding", "utf8");
  },
  view: async (path, bytes) => vscode.workspace.decode(bytes, { uri: vscode.Uri.file(path) }),
  decode: async (bytes, encoding) =>
    (encoding === "utf8" ? plainUtf8(bytes) : undefined) ?? vscode.workspace.decode(bytes, { encoding }),
  encode: async (text, encoding) => vscode.workspace.encode(text, { encoding }),
};

/** The editor's decoder is several times slower and cannot pause. A BOM, a NUL or a faulty byte is left to it. */
function plainUtf8({ buffer, byteOffset, length }: Uint8Array): string | undefined {
  const bytes = Buffer.from(buffer, byteOffset, length);
  return bytes[0] !== 0xef && !bytes.includes(0) && isUtf8(bytes) ? bytes.toString() : undefined;
}
