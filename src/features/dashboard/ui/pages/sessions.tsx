import { usePages, useQuery } from "../data.ts";
import { dotted, link } from "../format.ts";
import {
  AudiencePicker,
  Badge,
  Card,
  Choice,
  Empty,
  Header,
  List,
  Loaded,
  named,
  Row,
  SearchForm,
  When,
} from "../kit.tsx";
import { plainText } from "../markdown.tsx";
import { say } from "../messages.ts";
import { kept, useShared } from "../shared.ts";
import { Transcript } from "./transcript.tsx";

const KINDS = {
  [say.all()]: "",
  [say.chats()]: "chat import",
  [say.jobs()]: "job",
  [say.background()]: "subagent review flush",
};

/** With no audience, the list is everyone's and a search the owners'. */
const lastSearch = kept("search", { text: "", audience: "", kinds: "" });

export const Sessions = ({ path: [session, atMs] }: { path: string[] }) =>
  session ? <Transcript session={session} atMs={Number(atMs) || undefined} /> : <Finder />;

function Finder() {
  const search = useShared(lastSearch);
  const { text, kinds } = search;
  const audience = search.audience || (text && "private");
  return (
    <>
      <Header title={say.sessions()} note={say.sessionsNote()}>
        {!text && (
          <Choice
            label={say.kind()}
            options={KINDS}
            value={kinds}
            onChoose={(kinds) => lastSearch.set({ ...search, kinds })}
          />
        )}
      </Header>
      <SearchForm
        label={say.searchHistoryAndMemory()}
        text={text}
        onSearch={(text) => lastSearch.set({ ...search, text })}
      >
        <AudiencePicker
          audiences={useQuery("audiences", {}).data}
          value={audience}
          offersAll={!text}
          onChoose={(audience) => lastSearch.set({ ...search, audience })}
        />
      </SearchForm>
      <Card>
        {text ? (
          <Hits text={text} audience={audience} />
        ) : (
          <Recent kinds={kinds ? kinds.split(" ") : undefined} audience={audience || undefined} />
        )}
      </Card>
    </>
  );
}

const Recent = (filter: { kinds?: string[]; audience?: string }) => (
  <List
    pages={usePages("sessions", filter)}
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
            title={
              <Marked text={plainText(kind === "summary" ? withoutTitle(text, title) : text)} words={search.text} />
            }
            note={dotted(named(kind), title, source)}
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

/** A summary is searched together with its title, which the line below shows. */
const withoutTitle = (text: string, title: string | null): string =>
  (title && text.startsWith(title) && text.slice(title.length).replace(/^[\s.:]+/, "")) || text;

function Marked({ text, words }: { text: string; words: string }) {
  const terms = words.match(/[\p{L}\p{N}]{2,}/gu);
  const pieces = terms ? text.split(new RegExp(`(${terms.join("|")})`, "iu")) : [text];
  return <span class="excerpt">{pieces.map((piece, index) => (index % 2 ? <mark>{piece}</mark> : piece))}</span>;
}
