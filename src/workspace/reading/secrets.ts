import pLimit, { type LimitFunction } from "p-limit";
import type { Known } from "../../text/keys/known.ts";
import { isSecretVariable, secretsAmong } from "../../text/keys/values.ts";
import { topOf } from "../git/repository.ts";
import type { Target } from "../target.ts";
import { settingsAt } from "./secret-file.ts";
import { type Listing, secretFilesUnder, stampOf, statOf, unlisted } from "./secret-walk.ts";
import { passwordsAt } from "./settings-files.ts";
import { type Visibility, visibilityOf } from "./visibility.ts";

// The secrets that the door hides by their value. One that was seen once stays hidden until the window closes.

export { isSecretVariable };

interface Secrets {
  /** Each secret, by its JSON. */
  seen: Map<string, Known>;
  /** The same as a list, until one is added. */
  list?: Known[];
  /** The variables that were judged, each with its value. */
  variables: Map<string, string | undefined>;
  /** The secret files, each with its stamp when it was last read. */
  files: Map<string, string | undefined>;
  /** The same for the settings files, which are many, and so are read only during a look. */
  settings: Map<string, string | undefined>;
  checkedAt: number;
  top?: Listing;
  firstLook?: Promise<void>;
  looks?: LimitFunction;
}

const byRoot = new Map<string, Secrets>();

/** A project with more secret files than this, such as a suite of test keys, has them checked once a second. */
const MANY_FILES = 100;

/**
 * Looks afresh for the secret files of the target's repository, and adds their values to what the door hides. `files`
 * are further secret files, by their absolute paths, which may lie outside the project.
 */
export function lookForSecrets(target: Target, files: string[] = []): Promise<void> {
  const secrets = secretsOf(target.root);
  const look = async () => {
    const top = await topOf(target.root);
    if (secrets.top?.path !== top) secrets.top = unlisted(top);
    const found = await secretFilesUnder(secrets.top);
    for (const file of [...files, ...found.files]) if (!secrets.files.has(file)) secrets.files.set(file, undefined);
    await readChanged(secrets);
    await readSettings(secrets, { ...target, root: top }, found.settings);
  };
  secrets.looks ??= pLimit(1);
  // A look that is under way may already have passed the folder of a new file.
  const thisLook = secrets.looks(look);
  secrets.firstLook ??= thisLook.catch((error) => {
    secrets.firstLook = undefined;
    throw error;
  });
  return Promise.all([secrets.firstLook, thisLook]).then(() => undefined);
}

/** All that is hidden by its value: our own keys, and the secrets of the environment and of the secret files. */
export async function knownSecrets(target: Target): Promise<readonly Known[]> {
  const secrets = secretsOf(target.root);
  const [ownKeys] = await Promise.all([target.ownKeys(), secrets.firstLook ?? lookForSecrets(target)]);
  if (secrets.files.size <= MANY_FILES || performance.now() - secrets.checkedAt > 1000) await readChanged(secrets);
  add(secrets, ownKeys);
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (secrets.variables.get(name) === value) continue;
    if (isSecretVariable(name, value)) add(secrets, secretsAmong([{ name, value }]));
    secrets.variables.set(name, value);
  }
  secrets.list ??= [...secrets.seen.values()];
  return secrets.list;
}

/** The names of the variables that a secret file sets. */
export async function namesInSecretFile(absolutePath: string): Promise<string[]> {
  const settings = await settingsAt(absolutePath);
  return [...new Set(settings.flatMap(({ name, kind, isComment }) => (name && !kind && !isComment ? name : [])))];
}

function secretsOf(root: string): Secrets {
  const secrets = byRoot.get(root) ?? {
    seen: new Map(),
    variables: new Map(),
    files: new Map(),
    settings: new Map(),
    checkedAt: 0,
  };
  byRoot.set(root, secrets);
  return secrets;
}

async function readSettings(secrets: Secrets, top: Target, files: string[]): Promise<void> {
  let visibility: Promise<Visibility> | undefined;
  for (const file of files) {
    const stamp = stampOf(statOf(file));
    if (stamp && stamp === secrets.settings.get(file)) continue;
    add(secrets, secretsAmong(await passwordsAt(file, top.root, () => (visibility ??= visibilityOf(top)))));
    secrets.settings.set(file, stamp);
  }
}

async function readChanged(secrets: Secrets): Promise<void> {
  for (const [file, earlier] of secrets.files) {
    const stamp = stampOf(statOf(file));
    if (stamp && stamp === earlier) continue;
    add(secrets, secretsAmong(await settingsAt(file)));
    // Only now, so that a call which comes meanwhile does not go on without the values.
    secrets.files.set(file, stamp);
  }
  secrets.checkedAt = performance.now();
}

function add(secrets: Secrets, found: Known[]): void {
  for (const secret of found) {
    const id = JSON.stringify(secret);
    if (secrets.seen.has(id)) continue;
    secrets.seen.set(id, secret);
    secrets.list = undefined;
  }
}
