import { childEnvironment } from "../programs/processes.ts";
import type { Target } from "../target.ts";

/** A short key can be a dummy such as `lm-studio`, which may well be a part of PATH. */
const LONG_KEY = 20;

/** The variables of a real run, apart from those that hold this extension's own keys. */
export async function environmentFor(target: Target): Promise<NodeJS.ProcessEnv> {
  const keys = await target.ownKeys();
  const holdsKey = (value = "") => keys.some((key) => (key.length < LONG_KEY ? value === key : value.includes(key)));
  return Object.fromEntries(Object.entries(childEnvironment()).filter(([, value]) => !holdsKey(value)));
}
