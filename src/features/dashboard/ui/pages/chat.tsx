import { useEffect, useRef, useState } from "preact/hooks";
import type { ChatItem, PageEvent } from "../../chat.ts";
import type { ChatFile } from "../../chat-files.ts";
import { request } from "../api.ts";
import { act, refresh, usePages } from "../data.ts";
import { link, short } from "../format.ts";
import { Icon } from "../icons.tsx";
import { Badge, Button, Header, Loaded, More, When } from "../kit.tsx";
import { Markdown } from "../markdown.tsx";
import { say } from "../messages.ts";
import { Shared, useShared } from "../shared.ts";

const STEPS_SHOWN = 4;
const IMAGE = /\.(png|jpe?g|gif|webp)$/i;
const OPENERS = [say.openerAbilities(), say.openerReminder(), "/help"];

export const chatEvents = new Shared<PageEvent>({ type: "changed" });
/** It outlives the page, so that a look at another one loses nothing. */
const draft = new Shared({ text: "", files: [] as File[] });

function post(text: string, files: File[] = []): Promise<boolean> {
  const body = new FormData();
  body.set("text", text);
  for (const file of files) body.append("files", file);
  return act(request("say", { method: "POST", body }));
}

export function Chat() {
  const pages = usePages("chat", {});
  const items = pages.data?.toReversed().flatMap((page) => page.items) ?? [];
  const { isBusy, sessionId } = pages.data?.[0] ?? {};
  /** The latest text of replies that are still growing, by the id that events give them. */
  const [growing, setGrowing] = useState<Record<string, string>>({});
  const [steps, setSteps] = useState<string[]>([]);
  const shownIds = useRef<unknown[]>([]);
  shownIds.current = items.map((item) => item.kind === "reply" && item.shownAs);

  useEffect(
    () =>
      chatEvents.listen((event) => {
        if (event.type === "changed") return;
        if (event.type === "message") setGrowing((old) => ({ ...old, [event.id]: event.markdown }));
        else {
          const { activity } = event;
          const line = activity.kind === "tool" ? `${activity.name} ${activity.detail}` : say.summarising();
          setSteps((old) => [...old, line].slice(-STEPS_SHOWN));
        }
        if (event.type === "activity" || !shownIds.current.includes(event.id)) refresh();
      }),
    [],
  );
  useEffect(() => setGrowing({}), [pages.data]);
  useEffect(() => (isBusy ? undefined : setSteps([])), [isBusy]);

  return (
    <>
      <Header title={say.chat()}>
        {sessionId && <a href={link("sessions", sessionId)}>{say.transcript()}</a>}
        <Button label={say.newSession()} onPress={() => post("/new")} />
      </Header>
      <div class="scroller">
        <div class="messages" role="log" aria-busy={isBusy}>
          <More more={pages.more} label={say.showEarlier()} />
          <Loaded query={pages}>
            {() =>
              items.length > 0 ? (
                items.map((item) => <Message key={item.id} item={item} growing={growing} />)
              ) : (
                <Welcome />
              )
            }
          </Loaded>
          {isBusy && (
            <div class="activity">
              {steps.map((step) => (
                <code>{step}</code>
              ))}
              <span class="working">{say.working()}</span>
            </div>
          )}
        </div>
      </div>
      <Composer isBusy={isBusy} />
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

function Message({ item, growing }: { item: ChatItem; growing: Record<string, string> }) {
  if (item.kind === "said") return <div class="said">{item.text}</div>;
  if (item.kind === "file") return <Attachment {...item.file} />;
  const { kind, markdown, buttons = [], shownAs = "", atMs } = item;
  return (
    <div class={`message ${kind}`}>
      {["report", "alert", "message"].includes(kind) && (
        <div class="actions">
          <Badge word={kind} /> <When atMs={atMs} />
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

/** A plain link could not carry the token. The blob has no type that a browser would run. */
function Attachment({ id, name, from, bytes }: ChatFile) {
  const [preview, setPreview] = useState<string>();
  const load = async (): Promise<string> =>
    URL.createObjectURL(await (await request(`files/${encodeURIComponent(id)}`)).blob());
  const download = async (): Promise<void> =>
    Object.assign(document.createElement("a"), { href: preview ?? (await load()), download: name }).click();
  useEffect(() => {
    const loading = IMAGE.test(name) ? load().catch(() => "") : undefined;
    void loading?.then(setPreview);
    return () => void loading?.then(URL.revokeObjectURL);
  }, [id]);
  return (
    <div class={`attachment ${from}`}>
      {preview && <img src={preview} alt={name} />}
      <button type="button" onClick={() => act(download())}>
        <Icon name="file" /> {name} <span class="note">{say.bytes({ size: short(bytes) })}</span>
      </button>
    </div>
  );
}

function Composer({ isBusy }: { isBusy?: boolean }) {
  const { text, files } = useShared(draft);
  const picker = useRef<HTMLInputElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const hasKeyboard = !matchMedia("(pointer: coarse)").matches;
  const change = (part: Partial<typeof draft.value>): void => draft.set({ ...draft.value, ...part });
  const attach = (more?: FileList | null): void => change({ files: [...files, ...(more ?? [])] });
  useEffect(() => (hasKeyboard ? field.current?.focus() : undefined), []);

  async function send(event: Event): Promise<void> {
    event.preventDefault();
    const sent = draft.value;
    if (!sent.text.trim() && sent.files.length === 0) return;
    draft.set({ text: "", files: [] });
    document.querySelector(".scroller")?.scrollTo(0, 0);
    if (!(await post(sent.text, sent.files))) draft.set({ ...sent, text: sent.text + draft.value.text });
  }

  return (
    <form class="composer" onSubmit={send}>
      {files.length > 0 && (
        <div class="actions">
          {files.map((file) => (
            <Button label={`${file.name} ✕`} onPress={() => change({ files: files.filter((each) => each !== file) })} />
          ))}
        </div>
      )}
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          attach(currentTarget.files);
          currentTarget.value = "";
        }}
      />
      <Button label={say.attachFiles()} icon="attach" onPress={() => picker.current?.click()} />
      <textarea
        ref={field}
        rows={1}
        aria-label={say.message()}
        placeholder={say.messageLimpet()}
        value={text}
        onInput={({ currentTarget }) => change({ text: currentTarget.value })}
        onPaste={({ clipboardData }) => attach(clipboardData?.files)}
        // An input method uses Enter to choose a word, and a phone has no other way to break a line.
        onKeyDown={(event) =>
          event.key === "Enter" && hasKeyboard && !event.shiftKey && !event.isComposing && send(event)
        }
      />
      {isBusy && <Button label={say.stop()} onPress={() => post("/stop")} />}
      <button type="submit" class="primary square" aria-label={say.send()}>
        <Icon name="send" />
      </button>
    </form>
  );
}
