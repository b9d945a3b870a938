import { post } from "./host.ts";

/** Tells the editor whether the page has the focus, and puts that back on its control, which the browser forgets. */
export function followFocus(): void {
  let last: HTMLElement | undefined;
  const report = () =>
    post({
      type: "focus",
      has: document.hasFocus(),
      isTyping: last instanceof HTMLTextAreaElement && last.isConnected,
    });
  addEventListener("focusin", ({ target }) => {
    last = target instanceof HTMLElement && !target.matches(".bar") ? target : undefined;
    report();
  });
  addEventListener("blur", report);
  addEventListener("focus", () => {
    const control = last?.isConnected ? last : nextControl();
    if (document.activeElement === document.body) control?.focus({ preventScroll: true });
    report();
  });
  report();
}

/** The text box that waits to be filled, the primary button, or else the bar in which those will appear. */
export function nextControl(): HTMLElement | null {
  const bar = document.querySelector<HTMLElement>(".bar");
  const box = bar?.querySelector("textarea");
  const isWaiting = box && (!box.value || bar?.querySelector(".submit"));
  return isWaiting ? box : (bar?.querySelector<HTMLElement>("button.primary") ?? bar);
}
