import { statSync } from "node:fs";

export async function measure(rig) {
  return [{ name: "The .vsix", value: statSync(await rig.vsix()).size / 1e6, unit: "MB", atMost: 4 }];
}
