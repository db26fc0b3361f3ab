import { useEffect, useRef, useState } from "preact/hooks";
import { call, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { whole } from "../format.ts";
import { AudiencePicker, Badge, Button, Card, Empty, Gauge, List, Loaded, Row, submitted, When } from "../kit.tsx";

type MemoryFile = Output<"memory">[0];
type Place = Pick<MemoryFile, "audience" | "target">;

const TITLES = { memory: "Notes", user: "About you" };

export function Memory() {
  const [audience, setAudience] = useState("private");
  return (
    <>
      <AudiencePicker value={audience} onChoose={setAudience} />
      <Loaded query={useQuery("memory", { audience })}>
        {(files) => (
          <div class="columns">
            {files.map((file) => (
              <FileCard key={file.path} {...file} />
            ))}
          </div>
        )}
      </Loaded>
      <Card title="Archive">
        <List
          pages={usePages("archive", { audience })}
          empty="When a file is full, older entries move here. Searches still find them."
        >
          {({ text, source, atMs }) => (
            <Row title={<span class="excerpt">{text}</span>} note={source}>
              <When atMs={atMs} />
            </Row>
          )}
        </List>
      </Card>
    </>
  );
}

function FileCard({ audience, target, source, chars, limitChars, entries }: MemoryFile) {
  const place = { audience, target };
  const add = submitted(
    async ({ text = "" }, form) => (await act(call("remember", { ...place, text }))) && form.reset(),
  );
  return (
    <Card
      title={TITLES[target]}
      aside={<span class="note">{`${source} · ${whole(chars)} of ${whole(limitChars)} characters`}</span>}
    >
      <div class="block">
        <Gauge isLimit label={`How full ${source} is`} value={chars} max={limitChars} />
      </div>
      {entries.map((entry) => (
        <Entry key={entry.text} place={place} {...entry} />
      ))}
      {entries.length === 0 && <Empty>Nothing yet. What you add here is in every prompt.</Empty>}
      <form class="inline block" onSubmit={add}>
        <input
          name="text"
          aria-label={`New entry in ${source}`}
          placeholder="Something to remember"
          autocomplete="off"
          required
        />
        <button type="submit">Add</button>
      </form>
    </Card>
  );
}

function Entry({ place, text, pinned }: MemoryFile["entries"][0] & { place: Place }) {
  const [isEditing, setEditing] = useState(false);
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => field.current?.focus(), [isEditing]);
  const save = (next: string, pin: boolean) => act(call("remember", { ...place, old: text, text: next, pin }));
  if (isEditing)
    return (
      <form class="block" onSubmit={submitted(async ({ next = "" }) => setEditing(!(await save(next, pinned))))}>
        <textarea ref={field} name="next" aria-label="Entry" defaultValue={text} required />
        <div class="actions">
          <button type="submit" class="primary">
            Save
          </button>
          <Button label="Cancel" onPress={() => setEditing(false)} />
        </div>
      </form>
    );
  return (
    <Row title={<span class="entry">{[text, pinned && <Badge word="pinned" />]}</span>}>
      <div class="tools">
        <Button
          label={pinned ? "Unpin" : "Pin, so that it is never archived"}
          icon="pin"
          onPress={() => save(text, !pinned)}
        />
        <Button label="Edit" icon="edit" onPress={() => setEditing(true)} />
        <Button label="Remove" icon="remove" onPress={() => act(call("forget", { ...place, text }))} />
      </div>
    </Row>
  );
}
