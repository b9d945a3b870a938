import { contentsIn } from "../../store/contents.ts";
import { storeFor, taskDirectory } from "../../store/tasks.ts";
import type { Hash } from "../../task/events.ts";
import type { Task } from "../../task/state.ts";
import { fileUri } from "../ports/buffers.ts";
import { editorCodec } from "../ports/codec.ts";
import { queryOf, schemes, serveTexts, textUri } from "./text-files.ts";

/** Stored content, read-only. No hash gives an empty text. Any path but the file's own would show as a rename. */
export const storedUri = ({ root, id }: Task, path: string, hash: Hash, encoding = "utf8") =>
  textUri(schemes.stored, fileUri(root, path).path, { root, id, hash: hash ?? "", encoding });

export const serveStored = (storage: string) =>
  serveTexts(schemes.stored, {
    read(uri) {
      const { root = "", id = "", hash, encoding } = Object.fromEntries(queryOf(uri));
      return contentsIn(taskDirectory(storeFor(storage, root), id), editorCodec).text(hash || null, encoding);
    },
  });
