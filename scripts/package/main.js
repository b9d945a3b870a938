import { statSync } from "node:fs";
import { join } from "node:path";
import { root } from "../setup/paths.js";
import { buildVsix } from "./vsix.js";

export async function main() {
  const vsix = await buildVsix(join(root, "task-contract.vsix"));
  console.log(`Wrote task-contract.vsix (${(statSync(vsix).size / 1e6).toFixed(2)} MB).`);
}
