import { post } from "./host.ts";

/** Tells the editor whether the page has the focus, and puts that back on its control, which the browser forgets. */
export function followFocus(): void {
  let last: HTMLElement | undefined;
  const report = () => post({ type: "focus", has: document.hasFocus() });
  addEventListener("focusin", ({ target }) => {
    last = target instanceof HTMLElement && target.tagName !== "FOOTER" ? target : undefined;
  });
  addEventListener("blur", report);
  addEventListener("focus", () => {
    const control = last?.isConnected ? last : nextControl();
    if (document.activeElement === document.body) control?.focus({ preventScroll: true });
    report();
  });
  report();
}

/** The next step's text box or button, or else the footer in which that will appear. */
export function nextControl(): HTMLElement | null {
  const footer = document.querySelector("footer");
  return footer?.querySelector<HTMLElement>("textarea, button.primary") ?? footer;
}
