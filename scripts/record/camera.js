import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchDirectory } from "../setup/cleanup.js";
import { root } from "../setup/paths.js";

const pictures = join(root, "media", "manual");
const maxAnimationBytes = 1_000_000;
// One palette and no dithering keep text sharp and the files small.
const toPalette = (colours) =>
  `split[a][b];[a]palettegen=max_colors=${colours}:reserve_transparent=1[p];[b][p]paletteuse=dither=none`;

/** Writes pictures of the window into media/manual. */
export function cameraOn(window, ffmpeg) {
  const scratch = scratchDirectory("frames");
  const frames = [];
  mkdirSync(pictures, { recursive: true });

  async function shoot(name, isSidebar) {
    const { page } = window;
    await page.mouse.move(0, 0);
    // The editor colours a diff a moment after it shows it.
    await page.waitForTimeout(1200);
    await (await window.sidebar()).evaluate(hideText, dirname(window.path));
    // A title bar could name a folder of this machine.
    const { y } = await page.locator(".part.sidebar").boundingBox();
    const { width, height } = page.viewportSize();
    const clip = isSidebar ? await usedSidebar() : { x: 0, y, width, height: height - y };
    const path = join(scratch, `${name}.png`);
    await page.screenshot({ path, clip });
    return path;
  }

  /** The sidebar, without the empty room under its last section. */
  async function usedSidebar() {
    const box = await window.page.locator(".part.sidebar").boundingBox();
    const last = await (await window.sidebar()).locator("main > *").last().boundingBox();
    return { ...box, height: Math.min(box.height, last.y + last.height + 8 - box.y) };
  }

  const still = async (name, isSidebar) =>
    ffmpeg("-i", await shoot(name, isSidebar), "-filter_complex", toPalette(96), join(pictures, `${name}.png`));

  return {
    window: (name) => still(name),
    sidebar: (name) => still(name, true),

    /** Adds the window as it is now to the animation, which shows it for this long. */
    async frame(seconds) {
      frames.push(`file '${await shoot(`frame-${frames.length}`)}'\nduration ${seconds}\n`);
    },

    async saveAnimation(name) {
      const [list, gif] = [join(scratch, "frames.txt"), join(pictures, `${name}.gif`)];
      writeFileSync(list, frames.join(""));
      const input = ["-f", "concat", "-safe", "0", "-i", list];
      await ffmpeg(...input, "-filter_complex", toPalette(256), "-fps_mode", "vfr", "-final_delay", "400", gif);
      const { size } = statSync(gif);
      if (size > maxAnimationBytes) throw new Error(`${name}.gif is ${size} bytes, over ${maxAnimationBytes}.`);
    },
  };
}

/** A stack trace names the temporary folder that holds the sample, which means nothing to a reader. */
function hideText(text) {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.data.includes(text)) node.data = node.data.replaceAll(text, "/…");
  }
}
