import { useLayoutEffect, useRef } from "preact/hooks";
import { isFailing } from "../../text/failing-lines.ts";

/** A command's output, scrolled to its end. If the command failed, it is scrolled to the first line that says so. */
export function Output({ text, label, hasFailed }: { text: string; label: string; hasFailed: boolean }) {
  const box = useRef<HTMLElement>(null);
  const failure = useRef<HTMLElement>(null);
  const lines = text.split(/(?<=\n)/);
  const at = hasFailed ? lines.findIndex(isFailing) : -1;
  // `scrollIntoView` would move the whole sidebar too.
  useLayoutEffect(() => {
    if (box.current && failure.current)
      box.current.scrollTop += failure.current.getBoundingClientRect().top - box.current.getBoundingClientRect().top;
  }, [text, at]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <section ref={box} class="code from-end" tabIndex={0} aria-label={label}>
      {at < 0 ? (
        <pre>{text}</pre>
      ) : (
        <pre>
          {lines.slice(0, at).join("")}
          <strong ref={failure}>{lines[at]}</strong>
          {lines.slice(at + 1).join("")}
        </pre>
      )}
    </section>
  );
}
