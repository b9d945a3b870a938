import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";

/** The folder in `home` that holds a release. It is downloaded once, and kept only if it has the pinned checksum. */
export async function fetchRelease(release, { download }, home) {
  const { name, version, checksum } = release;
  const folder = join(home, encodeURIComponent(`${name}@${version}-${checksum}`));
  if (existsSync(folder)) return folder;
  mkdirSync(home, { recursive: true });
  const work = mkdtempSync(join(home, "download-"));
  try {
    const into = join(work, "files");
    mkdirSync(into);
    const found = await download(release, work, into);
    if (found !== checksum) throw new Error(`${name} ${version} has the checksum ${found}, and not ${checksum}.`);
    renameSync(into, folder);
    return folder;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
