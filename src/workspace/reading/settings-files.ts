import { relative, sep } from "node:path";
import { keysByForm } from "../../text/keys/forms.ts";
import { isUnmistakable, looksLikePassword } from "../../text/keys/password-look.ts";
import { passwordsIn } from "../../text/keys/passwords.ts";
import type { Setting } from "../../text/keys/settings.ts";
import { textsAt } from "./secret-file.ts";
import { isTemplate, type Visibility } from "./visibility.ts";

// A file such as `local_settings.py` is no secret file. But a traceback can quote it, and a test can print its values.

const SETTINGS =
  /(?:^|[/._-])(?:(?:app)?settings?|config|configuration|conf|local|secrets?|credentials|database|application|env)[/._-]/i;
const FORMAT = /\.(?:py|rb|php|[cm]?[jt]s|exs|lua|sh|json[c5]?|ya?ml|toml|ini|cfg|conf|config|properties|xml|txt)$/i;
const ALWAYS = /\.(?:ini|cfg|conf|properties)$|(?:^|\/)(?:docker-)?compose[\w.-]*\.ya?ml$/i;
const LARGEST = 256 * 1024;

/** Folders that tools fill, mostly with copies of the source. */
export const GENERATED = /(?:^|\/)(?:dist|build|out|target|obj|coverage|__pycache__|\.(?:next|nuxt|cache|gradle))\//;

/** By the names of the file and of its folder, as in `settings/production.py`. */
export function isSettingsFile(folder: string, name: string): boolean {
  if (!FORMAT.test(name) || isTemplate(name)) return false;
  return ALWAYS.test(name) || SETTINGS.test(`${folder.slice(folder.lastIndexOf(sep) + 1)}/${name}`);
}

/**
 * The passwords of a settings file that are to be hidden everywhere. The model can read a tracked file, whose
 * sample passwords may be words of the source too. So only the random ones of such a file count.
 */
export async function passwordsAt(
  file: string,
  top: string,
  visibility: () => Promise<Visibility>,
): Promise<Setting[]> {
  const path = relative(top, file).replaceAll(sep, "/");
  const texts = GENERATED.test(path) ? [] : await textsAt(file, LARGEST);
  const named = texts.flatMap((text) => [
    ...passwordsIn(text).map(({ value }) => value),
    ...keysByForm(text).map((span) => text.slice(...span)),
  ]);
  const strings = texts.flatMap((text) =>
    [...text.matchAll(/(["'])([^\s"']{8,200})\1/g)].map((found) => found[2] ?? ""),
  );
  const all = [...named, ...strings.filter(looksLikePassword)];
  if (!all.length) return [];
  // If the ignore files cannot be read, hiding too much is the safe side.
  const verdict = await visibility()
    .then(({ verdictOf }) => verdictOf(path))
    .catch(() => "ignored");
  const values = verdict === "visible" ? named.filter(isUnmistakable) : all;
  return values.map((value) => ({ name: "", value, kind: "secret" }));
}
