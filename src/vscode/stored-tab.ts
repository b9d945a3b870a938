import { getBlob } from "../store/blobs.ts";
import { storeFor } from "../store/places.ts";
import { taskDirectory } from "../store/tasks.ts";
import type { Hash } from "../task/events.ts";
import type { Task } from "../task/state.ts";
import { fileUri } from "./buffers.ts";
import { editorCodec } from "./codec.ts";
import { queryOf, schemes, type TextSource, textUri } from "./text-files.ts";

/** Stored content, read-only. No hash gives an empty text. Any path but the file's own would show as a rename. */
export const storedUri = ({ root, id }: Task, path: string, hash: Hash, encoding = "utf8") =>
  textUri(schemes.stored, fileUri(root, path).path, { root, id, hash: hash ?? "", encoding });

export function storedTexts(storage: string): TextSource {
  return {
    async read(uri) {
      const { root = "", id = "", hash, encoding = "utf8" } = Object.fromEntries(queryOf(uri));
      return hash ? editorCodec.decode(await getBlob(taskDirectory(storeFor(storage, root), id), hash), encoding) : "";
    },
  };
}
