import { join } from "node:path";
import { codePointOf } from "../../text/printable.ts";
import type { Target } from "../target.ts";

export interface Text {
  /** With its own line endings, and without a BOM. */
  text: string;
  encoding: string;
}

/** Only text that gives back the very same bytes can be edited without touching the rest of the file. */
export async function readText(target: Target, path: string, bytes: Uint8Array | null): Promise<Text> {
  const encoding = await target.codec
    .encodingOf(join(target.root, path), bytes ?? new Uint8Array())
    .catch(binary(path));
  if (!bytes?.length) return { text: "", encoding };
  const read = { text: await target.codec.decode(bytes, encoding).catch(binary(path)), encoding };
  if (Buffer.compare(await target.codec.encode(read.text, read.encoding), bytes) !== 0) {
    throw new Error(
      `${path} is not valid ${read.encoding}, so an edit would damage other bytes. ` +
        `Set "files.encoding" to the file's encoding, or convert it with "Save with Encoding", then try again.`,
    );
  }
  return read;
}

/** Text to look at but never to write back: bytes that do not fit the encoding are replaced. */
export async function viewText({ root, codec }: Target, path: string, bytes: Uint8Array): Promise<string> {
  return bytes.length ? codec.view(join(root, path), bytes).catch(binary(path)) : "";
}

const binary = (path: string) => (cause: unknown) => {
  throw new Error(`${path} is a binary file, and only text can be read or edited. Leave it out.`, { cause });
};

export async function writeText({ codec }: Target, { text, encoding }: Text): Promise<Uint8Array> {
  const bytes = await codec.encode(text, encoding);
  const stored = await codec.decode(bytes, encoding).catch((cause) => {
    throw new Error("The new text has NUL characters, which would make the file binary. Leave them out.", { cause });
  });
  if (stored === text) return bytes;

  let at = 0;
  while (text.charCodeAt(at) === stored.charCodeAt(at)) at++;
  const [character = ""] = text.slice(at, at + 2);
  throw new Error(
    `The file's encoding, ${encoding}, cannot hold "${character.toWellFormed()}" (${codePointOf(character)}). ` +
      "Use an escape sequence or another character, or convert the file to UTF-8 first.",
  );
}
