import { type ComponentChildren, Fragment } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon, Span } from "./text.tsx";

export interface MenuItem {
  label: string;
  /** A line parts it from the items before. */
  isApart?: boolean;
  choose(): void;
}

interface SplitProps {
  look: "primary" | "secondary";
  menu: MenuItem[];
  children: ComponentChildren;
}

/** A button with an arrow beside it, which opens a menu like the editor's. A webview cannot open the editor's own. */
export function Split({ look, menu, children }: SplitProps) {
  const arrow = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const [place, setPlace] = useState<{ isAbove: boolean; room: number; start: number }>();
  const items = () => [...(list.current?.querySelectorAll("button") ?? [])];

  useLayoutEffect(() => {
    if (!place || !list.current) return;
    list.current.style.maxHeight = `${place.room - 8}px`;
    items().at(place.start)?.focus();
  }, [place]);

  function open(start: number): void {
    const { top = 0, bottom = 0 } = arrow.current?.getBoundingClientRect() ?? {};
    const below = innerHeight - bottom;
    const isAbove = below < 32 * menu.length + 24 && top > below;
    setPlace({ isAbove, room: isAbove ? top : below, start });
  }

  function close(): void {
    arrow.current?.focus();
    setPlace(undefined);
  }

  function onArrowKey(event: KeyboardEvent): void {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    open(event.key === "ArrowUp" ? -1 : 0);
  }

  function onMenuKey(event: KeyboardEvent): void {
    const all = items();
    const at = all.findIndex((item) => item.matches(":focus"));
    const to = { ArrowDown: (at + 1) % all.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (to !== undefined) all.at(to)?.focus();
    else if (event.key === "Escape" || event.key === "Tab") close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <div class="split">
      {children}
      {menu.length > 0 && (
        <>
          <button
            ref={arrow}
            type="button"
            class={`${look} arrow`}
            aria-label="More actions"
            title="More actions"
            aria-haspopup="menu"
            aria-expanded={place !== undefined}
            onClick={() => (place ? close() : open(0))}
            onKeyDown={onArrowKey}
          >
            <Icon name="chevron-down" />
          </button>
          <div
            ref={list}
            role="menu"
            aria-label="More actions"
            class={place?.isAbove ? "above" : undefined}
            hidden={!place}
            onKeyDown={onMenuKey}
            onFocusOut={({ relatedTarget: to }) =>
              to === arrow.current || (to instanceof Node && list.current?.contains(to)) || setPlace(undefined)
            }
          >
            {menu.map(({ label, isApart, choose }, at) => (
              <Fragment key={label}>
                {isApart && at > 0 && <hr />}
                <button
                  type="button"
                  role="menuitem"
                  tabIndex={-1}
                  onMouseMove={({ currentTarget }) => currentTarget.focus()}
                  onClick={() => {
                    close();
                    choose();
                  }}
                >
                  <Span text={label} />
                </button>
              </Fragment>
            ))}
          </div>
        </>
      )}
    </div>
  );
}
