import { writeBatch } from "../../src/workspace/files/write.ts";

/** A batch of one change, to these bytes or to none. */
export function writeOne({ root, path, expected, bytes, mode, prune, isUnsaved }) {
  const change = { path, from: expected, to: bytes && "new bytes", toMode: mode, prune };
  return writeBatch({ root, isUnsaved, bytesOf: async () => bytes }, [change]);
}
