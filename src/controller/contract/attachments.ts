import { extname } from "node:path";
import { limits } from "../../limits.ts";
import type { Contents } from "../../store/contents.ts";
import type { TaskEvent } from "../../task/events.ts";
import { refuse, requireSize } from "../../task/refusal.ts";
import type { Attachment } from "../../task/values.ts";
import { viewText } from "../../workspace/files/encoding.ts";
import { locate } from "../../workspace/files/paths.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { bytesAt, kindAt } from "../../workspace/reading/drafts.ts";
import { lookForSecrets } from "../../workspace/reading/secrets.ts";
import { hasSecretName, visibilityOf, whyHidden } from "../../workspace/reading/visibility.ts";
import type { Target } from "../../workspace/target.ts";

const PICTURES: Record<string, NonNullable<Attachment["picture"]>["mediaType"]> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

/**
 * With paths from the project's root, keys hidden and pictures loaded. What the model may not read, or cannot read, is
 * refused by its name.
 */
export async function admitted(target: Target, given: Attachment[] = []): Promise<Attachment[]> {
  if (given.length > limits.attachments)
    refuse(`At most ${limits.attachments} things can be attached. Attach their folder.`);
  if (given.some(({ text }) => text !== undefined)) await lookForSecrets(target);
  const all = await Promise.all(given.map((attachment) => admit(target, attachment)));
  const pictures = all.reduce((sum, { picture }) => sum + (picture?.data.length ?? 0) * 0.75, 0);
  if (pictures > limits.pictureBytes) refuse(`Pictures can be at most ${limits.pictureBytes / 2 ** 20} MB together.`);
  return all;
}

async function admit(target: Target, given: Attachment): Promise<Attachment> {
  const { name, text, picture } = given;
  if (text !== undefined) requireText(name, text);
  requireSize(text ?? "", limits.typedBytes, `${name}, as an attachment,`);
  // A file that is dropped from outside the editor comes with only its name.
  if (given.path === undefined && hasSecretName(name)) refuse(`${name} may hold secrets, so it cannot be attached.`);
  const path = given.path === undefined ? undefined : await readablePath(target, given.path);
  if (text !== undefined) return { ...given, path, text: await sendable(target, text) };
  if (picture || path === undefined || path.endsWith("/")) return { ...given, path };

  const bytes = (await bytesAt(target, path)) ?? new Uint8Array();
  const mediaType = PICTURES[extname(path).toLowerCase()];
  if (mediaType) return { ...given, path, picture: { mediaType, data: Buffer.from(bytes).toString("base64") } };
  requireText(name, await viewText(target, path, bytes).catch(() => undefined));
  return { ...given, path };
}

/** A PDF can start with lines of text, so that the editor does not take it for binary. */
function requireText(name: string, text: string | undefined): void {
  if (text === undefined || text.includes("\0") || text.startsWith("%PDF-"))
    refuse(`${name} is neither text nor a PNG, JPEG, GIF or WebP picture, so it cannot be attached.`);
}

/** A folder's path ends in a slash. */
async function readablePath(target: Target, given: string): Promise<string> {
  const location = await locate(target.root, given);
  const kind = await kindAt(target, location.real);
  const why = whyHidden(await (await visibilityOf(target)).verdictAt(location, kind === "folder"));
  if (why) refuse(`${location.spelled} ${why}, so it cannot be attached.`);
  if (kind === "folder") return `${location.real || "."}/`;
  return kind === "file"
    ? location.real
    : refuse(`${location.spelled} is no file of the project, so it cannot be attached.`);
}

/** `path` is the file whose feedback they come with. */
export async function attached(contents: Contents, given: Attachment[], path?: string): Promise<TaskEvent[]> {
  const store = async ({ picture, ...rest }: Attachment) => ({
    ...rest,
    picture: picture && { ...picture, data: await contents.put(Buffer.from(picture.data, "base64")) },
  });
  return given.length ? [{ type: "attached", attachments: await Promise.all(given.map(store)), path }] : [];
}
