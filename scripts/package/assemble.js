// Run by vsix.js inside its copy of the sources, which this rewrites.
import { existsSync } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { createVSIX } from "@vscode/vsce";
import { buildAll } from "../build.js";
import { LANDLOCK_ARCHITECTURES, landlockPackage } from "../setup/landlock.js";
import { noticesFor } from "./notices.js";
import { withoutRelativeLinks } from "./readme.js";

const maxBytes = 4_000_000;
const [packagePath] = process.argv.slice(2);

try {
  await writeFile(
    "ThirdPartyNotices.txt",
    await noticesFor(await buildAll(), await Promise.all(LANDLOCK_ARCHITECTURES.map(landlockPackage))),
  );

  const { repository } = JSON.parse(await readFile("package.json", "utf8"));
  // With a repository, vsce points relative links and images at it. Without one they would be broken.
  for (const page of repository ? [] : ["README.md", "CHANGELOG.md"].filter(existsSync)) {
    await writeFile(page, withoutRelativeLinks(await readFile(page, "utf8")));
  }
  await createVSIX({
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: Boolean(repository),
  });

  const { size } = await stat(packagePath);
  if (size > maxBytes) throw new Error(`The .vsix is ${size} bytes, over the limit of ${maxBytes}.`);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
