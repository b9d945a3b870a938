import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { limits } from "../limits.ts";
import { inSlices } from "../text/pace.ts";
import type { Codec } from "../workspace/target.ts";
import { queryOf, serveTexts, textUri } from "./text-files.ts";

// Opening a document and decoding cannot pause, so for a large file the editor is shown only the start.

/** All that the editor reads to choose an encoding. */
const HEAD_BYTES = 64 * 1024;
const headScheme = "task-contract-head";
const heads = new Map<string, Uint8Array>();

export const editorCodec: Codec = {
  encodingOf,
  view: async (path, bytes) =>
    isLarge(bytes)
      ? decode(bytes, await encodingOf(path, bytes))
      : vscode.workspace.decode(bytes, { uri: vscode.Uri.file(path) }),
  decode,
  encode: async (text, encoding) => vscode.workspace.encode(text, { encoding }),
};

export const serveHeads = () =>
  serveTexts(headScheme, async () => ({ read: async (uri) => heads.get(idOf(uri)) ?? "" }), { isReadonly: true });

async function encodingOf(path: string, bytes: Uint8Array): Promise<string> {
  const uri = vscode.Uri.file(path);
  if (!bytes.length) return vscode.workspace.getConfiguration("files", uri).get("encoding", "utf8");
  const head = isLarge(bytes) && !isOpen(uri) ? await headOf(uri, bytes) : undefined;
  return (head ?? (await vscode.workspace.openTextDocument(uri))).encoding;
}

/** Undefined where the file's folder has settings of its own, which do not reach another scheme. */
async function headOf(file: vscode.Uri, bytes: Uint8Array): Promise<vscode.TextDocument | undefined> {
  const uri = textUri(headScheme, file.path, { id: randomUUID() });
  heads.set(idOf(uri), bytes.subarray(0, HEAD_BYTES));
  try {
    const head = await vscode.workspace.openTextDocument(uri);
    const settings = (uri: vscode.Uri) =>
      JSON.stringify(vscode.workspace.getConfiguration("files", { uri, languageId: head.languageId }));
    return settings(uri) === settings(file) ? head : undefined;
  } finally {
    heads.delete(idOf(uri));
  }
}

async function decode(bytes: Uint8Array, encoding: string): Promise<string> {
  if (!isLarge(bytes) || !encoding.startsWith("utf8")) return vscode.workspace.decode(bytes, { encoding });
  // The start decides whether it is binary. The rest goes through the decoder that the editor itself uses for UTF-8.
  await vscode.workspace.decode(bytes.subarray(0, HEAD_BYTES), { encoding });
  const decoder = new TextDecoder();
  let text = "";
  await inSlices(
    bytes.length,
    (from, to) => (text += decoder.decode(bytes.subarray(from, to), { stream: true })),
    1 << 17,
  );
  return text + decoder.decode();
}

const isLarge = (bytes: Uint8Array) => bytes.length > limits.largeFileBytes;

const isOpen = (file: vscode.Uri) => vscode.workspace.textDocuments.some(({ uri }) => `${uri}` === `${file}`);

const idOf = (uri: vscode.Uri) => queryOf(uri).get("id") ?? "";
