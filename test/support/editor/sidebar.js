import axe from "axe-core";
import { until } from "./until.js";

/** `known` is the frame that was found last, which lasts until the view is hidden or the window reloads. */
export async function sidebarFrame(window, extensionId, known) {
  const outer = window.page.locator(`iframe.webview.ready[src*="extensionId=${extensionId}"]:visible`);
  if ((await outer.count()) === 0) await window.execute("taskContract.sidebar.focus");
  else if (known && !known.isDetached()) return known;
  return until(
    "the sidebar to render",
    async () => {
      const inner = await outer.contentFrame().locator("#active-frame").elementHandle({ timeout: 1000 });
      const frame = await inner.contentFrame();
      return (await frame.evaluate(() => document.body.textContent.trim() !== "")) && frame;
    },
    60_000,
  );
}

/** Clicks the button with this name once it is there, or chooses it from the menu. Returns whether it took the menu. */
export async function press(frame, name) {
  const button = frame.getByRole("button", { name, exact: true, disabled: false });
  const item = frame.getByRole("menuitem", { name, exact: true, includeHidden: true });
  const soon = { timeout: 15_000 };
  // A new card closes the menu, and may show as a button what was in it.
  const { tookMenu } = await until(`${button}`, async () => {
    if (await button.isVisible()) return button.click(soon).then(() => ({ tookMenu: false }));
    if (!(await item.count())) return false;
    if (!(await item.isVisible())) await frame.getByRole("button", { name: "More actions" }).click(soon);
    return item.click(soon).then(() => ({ tookMenu: true }));
  });
  return tookMenu;
}

/** Drags the side bar's edge until the view is this wide. */
export async function setSidebarWidth(window, pixels) {
  const frame = await window.sidebar();
  const { mouse } = window.page;
  await until(`the sidebar to be ${pixels} px wide`, async () => {
    const shortfall = pixels - (await frame.evaluate(() => innerWidth));
    if (shortfall === 0) return true;
    const { x, y, width, height } = await window.page.locator(".part.sidebar").boundingBox();
    await mouse.move(x + width, y + height / 2);
    await mouse.down();
    await mouse.move(x + width + shortfall, y + height / 2, { steps: 2 });
    await mouse.up();
    await mouse.move(0, 0);
    // Long enough for the webview to follow, and for the next press not to count as a double click.
    await window.page.waitForTimeout(600);
    return false;
  });
}

/** One line for each element at fault, so that a failed `assert.deepEqual(await window.axe(), [])` reads well. */
export async function accessibilityViolations(frame, options = {}) {
  // Evaluated, because the page's content security policy refuses a script tag.
  if (await frame.evaluate(() => !globalThis.axe)) await frame.evaluate(axe.source);
  const violations = await frame.evaluate(
    (options) => globalThis.axe.run(document, options).then(({ violations }) => violations),
    { resultTypes: ["violations"], ...options },
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary.replace(/\s+/g, " ")}`),
  );
}

/** The share of the view's height that does not scroll. */
export const fixedShare = (frame) =>
  frame.evaluate(() => {
    const main = document.querySelector("main");
    const stuck = [...main.querySelectorAll("*")].filter((part) =>
      /sticky|fixed/.test(getComputedStyle(part).position),
    );
    return stuck.reduce((sum, part) => sum + part.offsetHeight, innerHeight - main.clientHeight) / innerHeight;
  });
