// The pieces that every page is made of.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { UNREACHABLE } from "./api.ts";
import { act, type Query } from "./data.ts";
import { fromNow, fullTime, percent } from "./format.ts";
import { Icon, type IconName } from "./icons.tsx";
import { say } from "./messages.ts";

type Children = { children?: ComponentChildren };

const WARN_AT_SHARE = 0.85;
const TONES = {
  good: "connected ok learned done",
  warn: "starting connecting reconnecting pending waiting queued running retrying incomplete capped late paused locked alert",
  bad: "cut-off failed down refused interrupted undelivered blocked denied",
};

export const Header = ({ title, note, children }: Children & { title: string; note?: ComponentChildren }) => (
  <header class="page-header">
    <div>
      <h1>{title}</h1>
      {note && <p class="muted">{note}</p>}
    </div>
    <div class="actions">{children}</div>
  </header>
);

export const Card = ({ title, aside, children }: Children & { title?: string; aside?: ComponentChildren }) => (
  <section class="card" aria-label={title}>
    {title && (
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
    )}
    {children}
  </section>
);

/** A line of a list. It is a link if it has `href`, and its children go at its end. */
export function Row(props: Children & { title: ComponentChildren; note?: ComponentChildren; href?: string }) {
  const Tag = props.href ? "a" : "div";
  return (
    <Tag class="row" href={props.href}>
      <div class="grow">
        <div class="title">{props.title}</div>
        {props.note && <div class="note">{props.note}</div>}
      </div>
      {props.children}
    </Tag>
  );
}

export const Empty = ({ children }: Children) => <p class="empty">{children}</p>;

/** A sentence with commands in backticks. */
export const withCode = (text: string): ComponentChildren =>
  text.split("`").map((part, index) => (index % 2 ? <code>{part}</code> : part));

/** The name of a state or a kind, in the reader's language. */
export const named = (word: string): string => say.badge({ word, id: word.replace(/\W/g, "_") });

export function Badge({ word }: { word: string }) {
  const [tone = ""] = Object.entries(TONES).find(([, words]) => words.split(" ").includes(word)) ?? [];
  return <span class={`badge ${tone}`}>{named(word)}</span>;
}

export const When = ({ atMs }: { atMs: number | null }) =>
  atMs === null ? null : <time title={fullTime(atMs)}>{fromNow(atMs)}</time>;

/** A share of a whole. With `isLimit`, it warns when nearly full. */
export function Gauge(props: { label: string; value: number; max: number; isLimit?: boolean }) {
  const { label, value, max, isLimit } = props;
  const look = isLimit && value > max * WARN_AT_SHARE ? "gauge high" : "gauge";
  return (
    <div class={look} role="img" aria-label={`${label}: ${percent(value, max)}`}>
      <div style={{ width: percent(value, max) }} />
    </div>
  );
}

export const Stat = ({
  label,
  value,
  title = value,
  note,
  children,
}: Children & { label: string; value: string; title?: string; note?: string }) => (
  <section class="card stat" aria-label={label}>
    <h2>{label}</h2>
    <strong title={title}>{value}</strong>
    <span class="note">{note}</span>
    {children}
  </section>
);

/** A second press does nothing until what the first one started has ended. */
export function Button(props: { label: string; onPress(): unknown; look?: "primary" | "quiet"; icon?: IconName }) {
  const { label, onPress, look = "", icon } = props;
  const [isBusy, setBusy] = useState(false);
  async function press(): Promise<void> {
    if (isBusy) return;
    setBusy(true);
    await onPress();
    setBusy(false);
  }
  return (
    <button
      type="button"
      class={icon ? "quiet square" : look}
      aria-busy={isBusy}
      aria-label={icon && label}
      title={icon && label}
      onClick={press}
    >
      {icon ? <Icon name={icon} /> : label}
    </button>
  );
}

export const StopButton = ({ stop }: { stop(): Promise<unknown> }) => (
  <Button label={say.stop()} onPress={() => act(stop(), say.stopped())} />
);

/** Leaves out the terms that have no value. */
export const Facts = ({ facts }: { facts: Record<string, ComponentChildren> }) => (
  <dl class="card">{Object.entries(facts).map(([term, value]) => value && [<dt>{term}</dt>, <dd>{value}</dd>])}</dl>
);

export function Choice<Value>(props: {
  label: string;
  options: Record<string, Value>;
  value: Value;
  onChoose(value: Value): void;
}) {
  return (
    <fieldset class="choice" aria-label={props.label}>
      {Object.entries(props.options).map(([name, value]) => (
        <button type="button" aria-pressed={value === props.value} onClick={() => props.onChoose(value)}>
          {name}
        </button>
      ))}
    </fieldset>
  );
}

/** Its children exist, and load their data, only while it is open. */
export function Fold({
  summary,
  startsOpen = false,
  children,
}: Children & { summary: ComponentChildren; startsOpen?: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}

export const Problem = ({ children }: Children) => (
  <p class="problem" role="alert">
    {children}
  </p>
);

/** What was loaded stays when loading it again fails. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children(data: Data): ComponentChildren }) {
  const { data, error } = query;
  if (data === undefined) return error ? <Problem>{error}</Problem> : <p class="empty loading">{say.loading()}</p>;
  return (
    <>
      {error && error !== UNREACHABLE && <Problem>{error}</Problem>}
      {children(data)}
    </>
  );
}

export const More = ({ more, label = say.showMore() }: { more?(): void; label?: string }) =>
  more ? (
    <div class="more">
      <Button label={label} onPress={more} />
    </div>
  ) : null;

export function List<Item>(props: {
  pages: Query<{ items: Item[] }[]> & { more?(): void };
  empty: ComponentChildren;
  children(item: Item): ComponentChildren;
}) {
  const items = props.pages.data?.flatMap((page) => page.items) ?? [];
  return (
    <>
      <Loaded query={props.pages}>
        {() => (items.length > 0 ? items.map(props.children) : <Empty>{props.empty}</Empty>)}
      </Loaded>
      <More more={props.pages.more} />
    </>
  );
}

/** Searches on Enter, and for nothing once it is emptied. */
export const SearchForm = (props: Children & { label: string; text: string; onSearch(text: string): void }) => (
  <form class="inline" onSubmit={submitted(({ text = "" }) => props.onSearch(text))}>
    <input
      type="search"
      name="text"
      aria-label={props.label}
      placeholder={props.label}
      defaultValue={props.text}
      onInput={({ currentTarget }) => currentTarget.value || props.onSearch("")}
    />
    {props.children}
    <button type="submit">{say.search()}</button>
  </form>
);

/** Shown only if there are guests or groups to choose from. */
export function AudiencePicker(props: {
  audiences?: string[];
  value: string;
  offersAll?: boolean;
  onChoose(audience: string): void;
}) {
  const { audiences = [], value, offersAll, onChoose } = props;
  if (audiences.length < 2) return null;
  return (
    <select aria-label={say.whose()} value={value} onChange={({ currentTarget }) => onChoose(currentTarget.value)}>
      {offersAll && <option value="">{say.everyone()}</option>}
      {audiences.map((name) => (
        <option value={name}>{name === "private" ? say.owners() : name}</option>
      ))}
    </select>
  );
}

/** For a form's `onSubmit`. `work` gets the fields that are not empty. */
export const submitted =
  (work: (fields: Partial<Record<string, string>>, form: HTMLFormElement) => unknown) =>
  (event: Event & { currentTarget: HTMLFormElement }): void => {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget)].map(([name, value]) => [
      name,
      String(value).trim() || undefined,
    ]);
    work(Object.fromEntries(fields), event.currentTarget);
  };

export const Field = ({ label, hint, children }: { label: string; hint: string; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noLabelWithoutControl: the control is its child
  <label>
    <strong>{label}</strong>
    {children}
    <span class="note">{hint}</span>
  </label>
);
