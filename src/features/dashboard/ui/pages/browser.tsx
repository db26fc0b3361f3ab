import { useEffect, useRef, useState } from "preact/hooks";
import type { Gesture, Question } from "../../../browser/protocol.ts";
import { call } from "../api.ts";
import { act } from "../data.ts";
import { Button, Empty, Header, submitted } from "../kit.tsx";
import { say } from "../messages.ts";
import { drive, useView } from "./browser-link.ts";
import { Screen } from "./browser-screen.tsx";

/** Those that a phone's keyboard cannot send. The arrows choose in a list, whose pop-up is not in the picture. */
const KEY_BUTTONS = { Backspace: "⌫", Tab: "⇥", ArrowUp: "↑", ArrowDown: "↓", Enter: "↵" } as const;

/** It follows the page, but not while the owner is writing in it. */
function AddressBar({ shown, isTaken }: { shown: string; isTaken: boolean }) {
  const field = useRef<HTMLInputElement>(null);
  const isEdited = useRef(false);
  useEffect(() => {
    const input = field.current;
    if (input && !(isEdited.current && input.form?.contains(document.activeElement))) input.value = shown;
  }, [shown]);
  const go = (gesture: Gesture) => {
    isEdited.current = false;
    return drive(gesture);
  };
  return (
    <form class="inline" onSubmit={submitted(({ url = "" }) => go({ type: "open", url }))}>
      {isTaken && <Button label={say.browserBack()} onPress={() => go({ type: "back" })} />}
      <input
        ref={field}
        name="url"
        inputMode="url"
        autocapitalize="off"
        aria-label={say.browserAddress()}
        placeholder={say.browserAddress()}
        onInput={() => {
          isEdited.current = true;
        }}
        required
      />
      <button type="submit">{say.browserOpen()}</button>
    </form>
  );
}

export function Browser() {
  const view = useView();
  const [drags, setDrags] = useState(false);
  if (!view) return <Empty>{say.loading()}</Empty>;
  const { isTaken, reason, picture, question } = view;
  const handBack = () => act(drive().then(() => call("browserHandBack", {})));
  return (
    <>
      <Header title={say.browser()} note={reason ?? (isTaken ? say.browserIsYours() : say.browserIsFree())}>
        {isTaken && <Button label={say.browserHandBack()} look="primary" onPress={handBack} />}
      </Header>
      <AddressBar shown={picture?.url.startsWith("http") ? picture.url : ""} isTaken={isTaken} />
      {isTaken && (
        <>
          {question && <Asking key={question.message} {...question} />}
          <Screen picture={picture} drags={drags} />
          <Keyboard />
          <div class="inline keys">
            {(Object.keys(KEY_BUTTONS) as (keyof typeof KEY_BUTTONS)[]).map((key) => (
              <button
                type="button"
                data-repeats
                aria-label={say.browserKey({ key })}
                onClick={() => drive({ type: "key", key })}
              >
                {KEY_BUTTONS[key]}
              </button>
            ))}
            <button type="button" aria-pressed={drags} onClick={() => setDrags(!drags)}>
              {say.browserDrag()}
            </button>
          </div>
        </>
      )}
    </>
  );
}

function Asking({ type, message, defaultValue }: Question) {
  return (
    <form class="inline question" onSubmit={submitted(({ text }) => drive({ type: "answer", isOk: true, text }))}>
      <p role="alert">{type === "beforeunload" ? say.browserLeave() : say.browserAsks({ message })}</p>
      {type === "prompt" && <input name="text" aria-label={message} defaultValue={defaultValue} autocomplete="off" />}
      <button type="submit">{say.browserOk()}</button>
      {type !== "alert" && <Button label={say.cancel()} onPress={() => drive({ type: "answer", isOk: false })} />}
    </form>
  );
}

/** A real field, so that any input method and a paste work. Its text is sent as it is, spaces too. */
function Keyboard() {
  function send(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    const text = String(new FormData(event.currentTarget).get("text"));
    void drive(text ? { type: "text", text } : { type: "key", key: "Enter" });
    event.currentTarget.reset();
  }
  return (
    <form class="inline" onSubmit={send}>
      <input
        name="text"
        autocomplete="off"
        autocapitalize="off"
        autocorrect="off"
        spellcheck={false}
        enterKeyHint="send"
        aria-label={say.browserText()}
        placeholder={say.browserText()}
      />
      <button type="submit">{say.browserType()}</button>
    </form>
  );
}
