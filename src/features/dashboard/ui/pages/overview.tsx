import { counted } from "../../../../base/text.ts";
import { formatCost } from "../../../../store/usage.ts";
import { call, type Output, setToken } from "../api.ts";
import { act, useQuery } from "../data.ts";
import { dollars, fromNow, link, percent, short, whole } from "../format.ts";
import { Badge, Button, Card, Empty, Gauge, Header, Loaded, Row, Stat, When } from "../kit.tsx";
import { Markdown } from "../markdown.tsx";

const REFRESH_MS = 2000;

type Status = Output<"overview">;

export function Overview() {
  const query = useQuery("overview", {}, REFRESH_MS);
  return (
    <>
      <Header title="Overview" note={query.data && `Running on ${query.data.model}`}>
        <Button label="Sign out" look="quiet" onPress={() => setToken(null)} />
      </Header>
      <Loaded query={query}>
        {(status) => (
          <>
            <Today {...status.today} />
            <Approvals {...status} />
            <div class="columns">
              <div class="stack">
                <Running {...status} />
                <Health {...status} />
                <Undelivered {...status} />
              </div>
              <div class="stack">
                <NextJobs {...status} />
                <Learned {...status} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

const Today = (today: Status["today"]) => (
  <div class="stats">
    <Stat label="Spent today" value={formatCost(today)} note={`of ${dollars(today.usd_per_day)}`}>
      <Gauge isLimit label="Share of today's cap on cost" value={today.usd} max={today.usd_per_day} />
    </Stat>
    <Stat label="Tokens today" value={short(today.tokens)} note={`of ${short(today.tokens_per_day)}`}>
      <Gauge isLimit label="Share of today's cap on tokens" value={today.tokens} max={today.tokens_per_day} />
    </Stat>
    <Stat label="Cache hits" value={percent(today.cachedTokens, today.inputTokens)} note="of input tokens" />
    <Stat label="Model calls" value={whole(today.calls)} note="today" />
  </div>
);

function Approvals({ approvals, pendingChanges }: Status) {
  if (approvals.length + pendingChanges === 0) return null;
  return (
    <Card title="Waiting for you" aside={<Badge word="waiting" />}>
      {approvals.map(({ id, chat, markdown, offersAlways, expiresMs }) => {
        const give = (answer: "once" | "always" | "no") => () => act(call("answerApproval", { id, answer }));
        return (
          <div class="block" key={id}>
            <Markdown text={markdown} />
            <div class="actions">
              <Button label="Approve once" look="primary" onPress={give("once")} />
              {offersAlways && <Button label="Always" onPress={give("always")} />}
              <Button label="Deny" onPress={give("no")} />
              <span class="note">{`Asked in ${chat}, lapses ${fromNow(expiresMs)}`}</span>
            </div>
          </div>
        );
      })}
      {pendingChanges > 0 && (
        <Row title={`${counted(pendingChanges, "change")} to review`} href={link("learning", "journey", "pending")}>
          <span class="go">Review</span>
        </Row>
      )}
    </Card>
  );
}

const Running = ({ turns, runs }: Status) => (
  <Card title="Running now">
    {turns.map(({ id, chat, text, startedMs }) => (
      <Row key={`turn ${id}`} title={text || "A file"} note={`${chat} · started ${fromNow(startedMs)}`}>
        <Button label="Stop" onPress={() => act(call("stopTurn", { id }), "Stopped.")} />
      </Row>
    ))}
    {runs.map(({ id, job, startedMs }) => (
      <Row key={`run ${id}`} title={job} note={`Job · started ${fromNow(startedMs ?? Date.now())}`}>
        <Button label="Stop" onPress={() => act(call("stopJob", { name: job }), "Stopped.")} />
      </Row>
    ))}
    {turns.length + runs.length === 0 && (
      <Empty>
        Nothing is running. <a href={link("chat")}>Start a chat</a>.
      </Empty>
    )}
  </Card>
);

const Health = ({ channels, mcp }: Status) => (
  <Card title="Channels">
    {[...channels, ...mcp.map((server) => ({ ...server, name: `MCP: ${server.name}` }))].map(
      ({ name, state, problem }) => (
        <Row title={name} note={problem}>
          <Badge word={state} />
        </Row>
      ),
    )}
    {channels.length === 0 && (
      <Empty>
        No chat app is connected, so reports come to the chat here. <code>limpet setup</code> adds one.
      </Empty>
    )}
  </Card>
);

const Undelivered = ({ undelivered }: Status) => (
  <Card title="Undelivered">
    {undelivered.map(({ chat, text, error, isGivenUp, createdMs }) => (
      <Row title={text || "A file"} note={`${chat} · ${fromNow(createdMs)} · ${error}`}>
        <Badge word={isGivenUp ? "failed" : "retrying"} />
      </Row>
    ))}
    {undelivered.length === 0 && <Empty>Every message has arrived.</Empty>}
  </Card>
);

const NextJobs = ({ jobs }: Status) => (
  <Card title="Next jobs" aside={<a href={link("jobs")}>All jobs</a>}>
    {jobs.map(({ name, nextRunMs }) => (
      <Row title={name} href={link("jobs", "show", name)}>
        <When atMs={nextRunMs} />
      </Row>
    ))}
    {jobs.length === 0 && (
      <Empty>
        Nothing is scheduled. <a href={link("jobs", "new")}>Create a job</a>.
      </Empty>
    )}
  </Card>
);

const Learned = ({ learned }: Status) => (
  <Card title="Learned lately" aside={<a href={link("learning")}>Journey</a>}>
    {learned.map(({ summary, kind, status, atMs }) => (
      <Row title={summary} note={`${kind} · ${fromNow(atMs)}`}>
        {status !== "applied" && <Badge word={status} />}
      </Row>
    ))}
    {learned.length === 0 && <Empty>Nothing yet. Tell Limpet about yourself, and it will remember.</Empty>}
  </Card>
);
