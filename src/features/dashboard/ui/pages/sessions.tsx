import { useState } from "preact/hooks";
import { usePages, useQuery } from "../data.ts";
import { link } from "../format.ts";
import { AudiencePicker, Badge, Card, Choice, Empty, Header, List, Loaded, Row, SearchForm, When } from "../kit.tsx";
import { say } from "../messages.ts";
import { Shared, useShared } from "../shared.ts";
import { Transcript } from "./transcript.tsx";

const KINDS = {
  [say.all()]: undefined,
  [say.chats()]: ["chat", "import"],
  [say.jobs()]: ["job"],
  [say.background()]: ["subagent", "review", "flush"],
};

/** It outlives the page, so that Back returns to the results. */
const lastSearch = new Shared({ text: "", audience: "private" });

export const Sessions = ({ path: [session, atMs] }: { path: string[] }) =>
  session ? <Transcript session={session} atMs={Number(atMs) || undefined} /> : <Finder />;

function Finder() {
  const search = useShared(lastSearch);
  const [kinds, setKinds] = useState<string[]>();
  return (
    <>
      <Header title={say.sessions()} note={say.sessionsNote()}>
        {!search.text && <Choice label={say.kind()} options={KINDS} value={kinds} onChoose={setKinds} />}
      </Header>
      <SearchForm
        label={say.searchHistoryAndMemory()}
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
        {say.noSessions()} <a href={link("chat")}>{say.startAChat()}</a>.
      </>
    }
  >
    {({ id, title, opening, chat, kind, rating, updatedMs }) => (
      <Row
        title={[title || opening || say.untitled(), kind !== "chat" && <Badge word={kind} />]}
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
              sessionId
                ? link("sessions", sessionId, kind === "summary" ? 0 : (atMs ?? 0))
                : link("learning", "memory", search.audience)
            }
          >
            <When atMs={atMs} />
          </Row>
        ))}
        {hits.length === 0 && <Empty>{say.nothingFound()}</Empty>}
        {!complete && <Empty>{say.stillIndexing()}</Empty>}
      </>
    )}
  </Loaded>
);

function Marked({ text, words }: { text: string; words: string }) {
  const terms = words.match(/[\p{L}\p{N}]{2,}/gu);
  const pieces = terms ? text.split(new RegExp(`(${terms.join("|")})`, "iu")) : [text];
  return <span class="excerpt">{pieces.map((piece, index) => (index % 2 ? <mark>{piece}</mark> : piece))}</span>;
}
