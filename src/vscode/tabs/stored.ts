import { type Contents, contentsIn } from "../../store/contents.ts";
import { storeFor, taskDirectory } from "../../store/tasks.ts";
import type { Task } from "../../task/state.ts";
import type { Hash } from "../../task/values.ts";
import { fileUri } from "../ports/buffers.ts";
import { editorCodec } from "../ports/codec.ts";
import { queryOf, schemes, serveTexts, textUri } from "./text-files.ts";

/** Stored content, read-only. No hash gives an empty text. Any path but the file's own would show as a rename. */
export const storedUri = ({ root, id }: Task, path: string, hash: Hash, encoding = "utf8") =>
  textUri(schemes.stored, fileUri(root, path).path, { root, id, hash: hash ?? "", encoding });

export const serveStored = (storage: string) =>
  serveTexts(schemes.stored, {
    read(uri) {
      const { root = "", id = "", hash, encoding = "utf8" } = Object.fromEntries(queryOf(uri));
      return textToShow(contentsIn(taskDirectory(storeFor(storage, root), id), editorCodec), hash || null, encoding);
    },
  });

/** A file that is no text can still be moved, deleted or generated. */
export async function textToShow(contents: Contents, hash: Hash, encoding: string): Promise<string> {
  const bytes = await contents.bytes(hash);
  return bytes ? editorCodec.decode(bytes, encoding).catch(() => `A binary file of ${bytes.length} bytes.\n`) : "";
}
