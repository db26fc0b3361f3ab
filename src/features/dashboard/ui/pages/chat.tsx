import { useEffect, useRef, useState } from "preact/hooks";
import type { ChatItem, PageEvent } from "../../chat.ts";
import type { ChatFile } from "../../chat-files.ts";
import { act, refresh, usePages } from "../data.ts";
import { download, usePicture } from "../download.ts";
import { link, size } from "../format.ts";
import { Icon } from "../icons.tsx";
import { Badge, Button, Header, Loaded, More, When } from "../kit.tsx";
import { Markdown } from "../markdown.tsx";
import { say } from "../messages.ts";
import { Shared, useShared } from "../shared.ts";
import { Composer, post, sending } from "./composer.tsx";

const OPENERS = [say.openerAbilities(), say.openerReminder(), "/help"];

export const chatEvents = new Shared<PageEvent>({ type: "changed" });

export function Chat() {
  const pages = usePages("chat", {});
  const items = pages.data?.toReversed().flatMap((page) => page.items) ?? [];
  const { isBusy, doing, sessionId, attachmentMb } = pages.data?.[0] ?? {};
  /** The latest text of replies that are still growing, by the id that events give them. */
  const [growing, setGrowing] = useState<Record<string, string>>({});
  const unsent = useShared(sending);
  const shownIds = useRef<unknown[]>([]);
  shownIds.current = items.map((item) => item.kind === "reply" && item.shownAs);

  useEffect(
    () =>
      chatEvents.listen((event) => {
        if (event.type === "changed") return;
        if (event.type === "message") setGrowing((old) => ({ ...old, [event.id]: event.markdown }));
        if (event.type === "activity" || !shownIds.current.includes(event.id)) refresh();
      }),
    [],
  );
  useEffect(() => setGrowing({}), [pages.data]);
  // A new session waits its turn, which one that hangs would never give it.
  const startAnew = async () => (!isBusy || (await post("/stop"))) && post("/new");

  return (
    <>
      <Header title={say.chat()}>
        {sessionId && <a href={link("sessions", sessionId)}>{say.transcript()}</a>}
        <Button label={isBusy ? say.stopAndStartAnew() : say.newSession()} onPress={startAnew} />
      </Header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard scrolls only what it can focus */}
      <div class="scroller" tabIndex={0}>
        <div class="messages" role="log" aria-busy={isBusy}>
          <More more={pages.more} label={say.showEarlier()} />
          <Loaded query={pages}>
            {() =>
              items.length + unsent.length > 0 ? (
                items.map((item) => (
                  <div
                    key={item.id}
                    class={`item ${item.kind === "call" ? "step" : ""} ${item.isUndone ? "undone" : ""}`}
                  >
                    <Message item={item} growing={growing} />
                    {item.isUndone && item.kind !== "call" && <span class="note">{say.undoneMark()}</span>}
                  </div>
                ))
              ) : (
                <Welcome />
              )
            }
          </Loaded>
          {isBusy && <div class="note activity working">{doing ?? say.working()}</div>}
          {unsent.map(({ id, text, fileNames }) => (
            <Said key={id} text={[text, ...fileNames].join("\n").trim()} note={say.sending()} />
          ))}
        </div>
      </div>
      <Composer isBusy={isBusy} attachmentMb={attachmentMb} />
    </>
  );
}

const Welcome = () => (
  <div class="welcome">
    <img src="icon.svg" alt="" />
    <h2>{say.askForAnything()}</h2>
    <p class="muted">{say.welcome()}</p>
    <div class="actions">
      {OPENERS.map((text) => (
        <Button label={text} onPress={() => post(text)} />
      ))}
    </div>
  </div>
);

const Said = ({ text, note }: { text: string; note?: string }) => (
  <div class="said" dir="auto">
    {text}
    {note && <div class="note">{note}</div>}
  </div>
);

function Message({ item, growing }: { item: ChatItem; growing: Record<string, string> }) {
  if (item.kind === "said") return <Said text={item.text} note={item.isWaiting ? say.waitsItsTurn() : undefined} />;
  if (item.kind === "call")
    return (
      <div class="note activity">
        <code title={item.text}>{item.text}</code>
        {item.outcome && item.outcome !== "ok" && <Badge word={item.outcome} />}
      </div>
    );
  if (item.kind === "file") return <Attachment {...item.file} />;
  const { kind, markdown, buttons = [], shownAs = "", job, atMs } = item;
  return (
    <div class={`message ${kind}`}>
      {["report", "alert", "message"].includes(kind) && (
        <div class="actions">
          <Badge word={kind} /> {job && <a href={link("jobs", "show", job)}>{job}</a>} <When atMs={atMs} />
        </div>
      )}
      <Markdown text={growing[shownAs] ?? markdown} />
      {buttons.length > 0 && (
        <div class="actions">
          {buttons.map(({ label, command }, index) => (
            <Button label={label} look={index === 0 ? "primary" : undefined} onPress={() => post(command)} />
          ))}
        </div>
      )}
    </div>
  );
}

function Attachment({ id, name, from, bytes }: ChatFile) {
  const source = `files/${encodeURIComponent(id)}`;
  const preview = usePicture(source, name);
  return (
    <div class={`attachment ${from}`}>
      {preview && <img src={preview} alt={name} />}
      <button type="button" onClick={() => act(download(source, name))}>
        <Icon name="file" /> {name} <span class="note">{size(bytes)}</span>
      </button>
    </div>
  );
}
