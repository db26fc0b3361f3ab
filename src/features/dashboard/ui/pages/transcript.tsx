import type { AssistantEntry, Logged, ResultEntry, UserEntry } from "../../../../store/entries.ts";
import { usePages, useQuery } from "../data.ts";
import { dollars, fullTime, link, percent, short, whole } from "../format.ts";
import { Icon } from "../icons.tsx";
import { Badge, Fold, Header, Loaded, More, When } from "../kit.tsx";
import { Markdown, plainText } from "../markdown.tsx";
import { say } from "../messages.ts";

export function Transcript({ session, atMs }: { session: string; atMs?: number }) {
  const pages = usePages("transcript", { session, atMs });
  const entries = pages.data?.flatMap(({ items }) => items) ?? [];
  return (
    <Loaded query={pages}>
      {([{ session: about }]) => (
        <>
          <Header
            title={about.title ?? say.session()}
            note={`${about.chat} · ${fullTime(about.startedMs)} · ${about.id}`}
          >
            {about.outside && <Badge word="holds outside text" />}
            {atMs && <a href={link("sessions", session)}>{say.fromTheStart()}</a>}
            <a href={link("sessions")}>{say.allSessions()}</a>
          </Header>
          {about.summary && <p class="muted">{plainText(about.summary)}</p>}
          <div class="messages">
            {entries.map((entry, index) => (
              <Entry key={entry.id} session={about.id} entry={entry} later={entries.slice(index + 1)} />
            ))}
            <More more={pages.more} />
          </div>
        </>
      )}
    </Loaded>
  );
}

/** The log has the name as the model reads it: in JSON, before the role. */
function signatureOf({ speaker = "", byGuest }: UserEntry): string {
  const [quoted] = /^".*"(?= \(\w+\)$)/s.exec(speaker) ?? [];
  if (!quoted) return speaker;
  const name: string = JSON.parse(quoted);
  if (byGuest) return say.guestNamed({ name });
  // Whoever writes here or in the terminal has no other name.
  return name === "Owner" ? say.owner() : name;
}

function Entry({ session, entry, later }: { session: string; entry: Logged; later: Logged[] }) {
  switch (entry.type) {
    case "user":
      return (
        <div class="said" dir="auto">
          {entry.said || (entry.files ? "" : entry.speaker ? say.onlyFile() : say.wentOn())}
          {entry.files?.map((name) => (
            <div>
              <Icon name="file" /> {name}
            </div>
          ))}
          <div class="note">
            {signatureOf(entry)} <When atMs={entry.atMs} />
          </div>
        </div>
      );
    case "assistant":
      return <Step session={session} step={entry} results={later.filter((each) => each.type === "result")} />;
    case "compaction":
      return (
        <Fold summary={say.summarised()}>
          <pre>{entry.summary}</pre>
        </Fold>
      );
    case "prefix":
      return entry.reason === "start" ? null : <p class="divider note">{say.newPrompt({ cause: entry.reason })}</p>;
    case "unanswered":
      return <p class="message notice">{entry.notice}</p>;
    case "rewind":
      return <p class="divider note">{say.takenBack()}</p>;
    case "fork":
      return (
        <p class="divider note">
          <a href={link("sessions", entry.sessionId)}>{say.forked()}</a>
        </p>
      );
    default:
      return null;
  }
}

function Step({ session, step, results }: { session: string; step: Logged<AssistantEntry>; results: ResultEntry[] }) {
  const { text, calls, usage, id } = step;
  const figures = usage && [
    say.tokensIn({ count: short(usage.inputTokens), share: percent(usage.cachedTokens, usage.inputTokens) }),
    say.tokensOut({ count: short(usage.outputTokens) }),
    usage.usd === undefined ? say.costUnknown() : dollars(usage.usd),
  ];
  return (
    <div class="message">
      {text && <Markdown text={text} />}
      {calls.map((call) => {
        const result = results.find(({ callId }) => callId === call.id);
        const summary = (
          <>
            <strong>{call.name}</strong> <code class="grow">{call.arguments}</code>
            {result?.failed && <Badge word={result.outcome ?? "failed"} />}
          </>
        );
        return (
          <div class="call">
            <Fold summary={summary}>
              <pre>{call.arguments}</pre>
              <pre>{result?.text ?? say.noResult()}</pre>
            </Fold>
          </div>
        );
      })}
      {figures && (
        <Fold summary={say.request({ figures: figures.join(" · ") })}>
          <Request session={session} id={id} />
        </Fold>
      )}
    </div>
  );
}

const Request = (step: { session: string; id: number }) => (
  <Loaded query={useQuery("step", step)}>
    {({ model, parts, hasPrice }) => (
      <div class="card request">
        {parts.map(({ label, text, tokens, cachedTokens, usd }) => (
          <Fold
            summary={
              <>
                <strong>{label}</strong> <span class="grow">{text.slice(0, 120)}</span>
                {cachedTokens > 0 && <Badge word={cachedTokens === tokens ? "cached" : "part cached"} />}
                <span class="figure">{say.tokenCount({ count: whole(tokens) })}</span>
                {usd !== undefined && <span class="figure">${usd.toFixed(5)}</span>}
              </>
            }
          >
            <pre>{text}</pre>
          </Fold>
        ))}
        <p class="block note">{say.sentTo({ model: model ?? "", hasPrice })}</p>
      </div>
    )}
  </Loaded>
);
