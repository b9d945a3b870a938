import { findPlace } from "../../src/workspace/rehearsal/place.ts";

/** The rehearsal's sandbox, with no network. Its fallback, a copy, protects only the project, so it will not do here. */
export async function requireSandbox(root) {
  const place = await findPlace(root, { storage: "" });
  if (place.kind !== "sandbox") throw new Error(`This run needs the rehearsal's sandbox. ${place.why}`);
  return place;
}
