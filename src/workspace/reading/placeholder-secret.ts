import { randomBytes } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SECRET_BYTES, usePlaceholderSecret } from "../../text/keys/placeholders.ts";

/**
 * Makes placeholders the same after a reload and in every window. Stored transcripts and attachments hold them, and
 * the model may copy one from there into an edit.
 */
export async function keepPlaceholderSecret(storage: string): Promise<void> {
  const file = join(storage, "placeholder-secret");
  const write = (flag: string) => writeFile(file, randomBytes(SECRET_BYTES), { flag, mode: 0o600 });
  await mkdir(storage, { recursive: true, mode: 0o700 });
  await write("wx").catch((error) => (error.code === "EEXIST" ? undefined : Promise.reject(error)));
  // A crash or a full disk can leave the file empty.
  if ((await readFile(file)).length !== SECRET_BYTES) await write("w");
  const secret = await readFile(file);
  if (secret.length === SECRET_BYTES) usePlaceholderSecret(secret);
}
