import { useState } from "preact/hooks";
import { usePages, useQuery } from "../data.ts";
import { link } from "../format.ts";
import { AudiencePicker, Badge, Card, Choice, Empty, Header, List, Loaded, Row, SearchForm, When } from "../kit.tsx";
import { Shared, useShared } from "../shared.ts";
import { Transcript } from "./transcript.tsx";

const KINDS = { All: undefined, Chats: ["chat", "import"], Jobs: ["job"], Background: ["subagent", "review", "flush"] };

/** It outlives the page, so that Back returns to the results. */
const lastSearch = new Shared({ text: "", audience: "private" });

export const Sessions = ({ path: [session, atMs] }: { path: string[] }) =>
  session ? <Transcript session={session} atMs={Number(atMs) || undefined} /> : <Finder />;

function Finder() {
  const search = useShared(lastSearch);
  const [kinds, setKinds] = useState<string[]>();
  return (
    <>
      <Header title="Sessions" note="Every conversation and run, with what was sent to the model">
        {!search.text && <Choice label="Kind" options={KINDS} value={kinds} onChoose={setKinds} />}
      </Header>
      <SearchForm
        label="Search history and memory"
        text={search.text}
        onSearch={(text) => lastSearch.set({ ...search, text })}
      >
        <AudiencePicker value={search.audience} onChoose={(audience) => lastSearch.set({ ...search, audience })} />
      </SearchForm>
      <Card>{search.text ? <Hits {...search} /> : <Recent kinds={kinds} />}</Card>
    </>
  );
}

const Recent = ({ kinds }: { kinds?: string[] }) => (
  <List
    pages={usePages("sessions", { kinds })}
    empty={
      <>
        No sessions of this kind yet. <a href={link("chat")}>Start a chat</a>.
      </>
    }
  >
    {({ id, title, opening, chat, kind, rating, updatedMs }) => (
      <Row
        title={[title || opening || "Untitled", kind !== "chat" && <Badge word={kind} />]}
        note={[chat, rating && ` · ★ ${rating}`, " · ", <When atMs={updatedMs} />]}
        href={link("sessions", id)}
      />
    )}
  </List>
);

const Hits = (search: { text: string; audience: string }) => (
  <Loaded query={useQuery("search", search)}>
    {({ hits, complete }) => (
      <>
        {hits.map(({ text, kind, source, title, sessionId, atMs }) => (
          <Row
            title={<Marked text={text} words={search.text} />}
            note={[kind, title, source].filter(Boolean).join(" · ")}
            href={
              sessionId ? link("sessions", sessionId, kind === "summary" ? 0 : (atMs ?? 0)) : link("learning", "memory")
            }
          >
            <When atMs={atMs} />
          </Row>
        ))}
        {hits.length === 0 && <Empty>Nothing found. Try fewer or other words.</Empty>}
        {!complete && <Empty>Some history is still being indexed. Search again in a moment for more.</Empty>}
      </>
    )}
  </Loaded>
);

function Marked({ text, words }: { text: string; words: string }) {
  const terms = words.match(/[\p{L}\p{N}]{2,}/gu);
  const pieces = terms ? text.split(new RegExp(`(${terms.join("|")})`, "iu")) : [text];
  return <span class="excerpt">{pieces.map((piece, index) => (index % 2 ? <mark>{piece}</mark> : piece))}</span>;
}
