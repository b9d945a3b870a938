import { useEffect, useRef, useState } from "preact/hooks";
import type { Card, Section, TaskView } from "../protocol.ts";
import { Button, Links, Notice, OnScreen } from "./actions.tsx";
import { Bar } from "./bar.tsx";
import { Part } from "./section.tsx";
import { Caution, Code, Icon, Span, Text } from "./text.tsx";

export function Task({ view }: { view: TaskView }) {
  const { title, badge, links, asides, notice, next, sections } = view;
  const main = useRef<HTMLElement>(null);
  // The buttons are always in sight, so what they are about must come into sight when it changes.
  useEffect(() => {
    if (notice || !next.busy) main.current?.scrollTo(0, 0);
  }, [next.title, notice?.text]);
  const part = (section: Section) => <Part key={section.title} section={section} />;
  return (
    <OnScreen.Provider value={view}>
      <main ref={main}>
        <header>
          <span class={`badge ${badge.tone}`}>{badge.text}</span>
          <h1>
            <Text text={title} />
          </h1>
          <div class="links aside">
            {links.map((link) => (
              <Button key={link.label} action={link} look="link" />
            ))}
            {asides.map((text) => (
              <span key={text}>{text}</span>
            ))}
          </div>
        </header>
        <Notice notice={notice} />
        <State card={next} />
        {sections.filter(({ leads }) => leads).map(part)}
        <Bar view={view} />
        {sections.filter(({ leads }) => !leads).map(part)}
      </main>
    </OnScreen.Provider>
  );
}

function State({ card: { title, busy, since, body, warnings, links, terms, code } }: { card: Card }) {
  return (
    <div class="state">
      <div role="status">
        <h2>
          {busy && <Icon name="loading" />}
          <Span text={title} />
        </h2>
        <Sentences text={body} />
        {warnings?.map((warning) => (
          <Caution key={warning} text={warning} />
        ))}
      </div>
      <Links actions={links} />
      {since !== undefined && <Elapsed since={since} />}
      <Sentences text={terms} />
      {code && <Code text={code} label="Exactly what will run" />}
    </div>
  );
}

const Sentences = ({ text }: { text?: string }) => (
  <>
    {text?.split("\n").map((line, i) => (
      <p key={i} class="body">
        <Text text={line} />
      </p>
    ))}
  </>
);

function Elapsed({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.floor((now - since) / 1000));
  const minutes = seconds < 60 ? "" : `${Math.floor(seconds / 60)} min `;
  return <p class="aside" role="timer">{`Running for ${minutes}${seconds % 60} s`}</p>;
}
