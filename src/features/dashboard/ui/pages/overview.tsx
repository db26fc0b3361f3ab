import { call, type Output, setToken } from "../api.ts";
import { act, useQuery } from "../data.ts";
import { dollars, fromNow, fullCost, link, percent, short, shortCost, whole } from "../format.ts";
import {
  Badge,
  Button,
  Card,
  Empty,
  Gauge,
  Header,
  Loaded,
  named,
  Problem,
  Row,
  Stat,
  StopButton,
  When,
  withCode,
} from "../kit.tsx";
import { Markdown } from "../markdown.tsx";
import { say } from "../messages.ts";

const REFRESH_MS = 2000;

type Status = Output<"overview">;

export function Overview() {
  const query = useQuery("overview", {}, REFRESH_MS);
  return (
    <>
      <Header
        title={say.overview()}
        note={query.data && (query.data.modelProblem ? say.modelIsDown : say.runningOn)({ model: query.data.model })}
      >
        <Button label={say.signOut()} look="quiet" onPress={() => setToken(null)} />
      </Header>
      <Loaded query={query}>
        {(status) => (
          <>
            {status.modelProblem && <Problem>{withCode(status.modelProblem)}</Problem>}
            <CapReached {...status.today} />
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
    <Stat
      label={say.spentToday()}
      value={shortCost(today)}
      title={fullCost(today)}
      note={say.ofLimit({ limit: dollars(today.usd_per_day) })}
    >
      <Gauge isLimit label={say.costShare()} value={today.usd} max={today.usd_per_day} />
    </Stat>
    <Stat
      label={say.tokensToday()}
      value={short(today.tokens)}
      note={say.ofLimit({ limit: short(today.tokens_per_day) })}
    >
      <Gauge isLimit label={say.tokenShare()} value={today.tokens} max={today.tokens_per_day} />
    </Stat>
    <Stat label={say.cacheHits()} value={percent(today.cachedTokens, today.inputTokens)} note={say.ofInputTokens()} />
    <Stat label={say.modelCalls()} value={whole(today.calls)} note={say.today()} />
  </div>
);

function Approvals({ approvals, pendingChanges }: Status) {
  if (approvals.length + pendingChanges === 0) return null;
  return (
    <Card title={say.waitingForYou()} aside={<Badge word="waiting" />}>
      {approvals.map(({ id, chat, markdown, offersAlways, expiresMs }) => {
        const give = (answer: "once" | "always" | "no") => () => act(call("answerApproval", { id, answer }));
        return (
          <div class="block" key={id}>
            <Markdown text={markdown} />
            <div class="actions">
              <Button label={say.approveOnce()} look="primary" onPress={give("once")} />
              {offersAlways && <Button label={say.always()} onPress={give("always")} />}
              <Button label={say.deny()} onPress={give("no")} />
              <span class="note">{say.askedIn({ chat, when: fromNow(expiresMs) })}</span>
            </div>
          </div>
        );
      })}
      {pendingChanges > 0 && (
        <Row title={say.toReview({ count: pendingChanges })} href={link("learning", "journey", "pending")}>
          <span class="go">{say.review()}</span>
        </Row>
      )}
    </Card>
  );
}

const Running = ({ turns, runs, tasks }: Status) => (
  <Card title={say.runningNow()}>
    {turns.map(({ id, chat, text, startedMs }) => (
      <Row key={`turn ${id}`} title={text || say.aFile()} note={say.turnStarted({ chat, when: fromNow(startedMs) })}>
        <StopButton stop={() => call("stopTurn", { id })} />
      </Row>
    ))}
    {runs.map(({ id, job, startedMs }) => (
      <Row key={`run ${id}`} title={job} note={say.jobStarted({ when: fromNow(startedMs ?? Date.now()) })}>
        <StopButton stop={() => call("stopJob", { name: job })} />
      </Row>
    ))}
    {tasks.map(({ id, label, title, chat, startedMs }) => (
      <Row
        key={`task ${id}`}
        title={<a href={link("tasks", id)}>{title}</a>}
        note={say.taskStarted({ label, chat, when: fromNow(startedMs) })}
      >
        <StopButton stop={() => call("stopTask", { id })} />
      </Row>
    ))}
    {turns.length + runs.length + tasks.length === 0 && (
      <Empty>
        {say.nothingIsRunning()} <a href={link("chat")}>{say.startAChat()}</a>.
      </Empty>
    )}
  </Card>
);

const Health = ({ channels, mcp }: Status) => (
  <Card title={say.channels()}>
    {[...channels, ...mcp.map((server) => ({ ...server, name: `MCP: ${server.name}` }))].map(
      ({ name, state, problem }) => (
        <Row title={name} note={problem}>
          <Badge word={state} />
        </Row>
      ),
    )}
    {channels.length === 0 && <Empty>{withCode(say.noChannels())}</Empty>}
  </Card>
);

const Undelivered = ({ undelivered }: Status) => (
  <Card title={say.undelivered()}>
    {undelivered.map(({ id, chat, text, error, isGivenUp, createdMs }) => (
      <Row key={id} title={text || say.aFile()} note={`${chat} · ${fromNow(createdMs)} · ${error}`}>
        <div class="actions">
          <Badge word={isGivenUp ? "failed" : "retrying"} />
          <Button
            label={say.retry()}
            onPress={() => act(call("settleMessage", { id, verb: "retry" }), say.retrying({ chat }))}
          />
          <Button
            label={say.dismissMessage()}
            onPress={() => act(call("settleMessage", { id, verb: "dismiss" }), say.dismissed({ chat }))}
          />
        </div>
      </Row>
    ))}
    {undelivered.length === 0 && <Empty>{say.allDelivered()}</Empty>}
  </Card>
);

const NextJobs = ({ jobs }: Status) => (
  <Card title={say.nextJobs()} aside={<a href={link("jobs")}>{say.allJobs()}</a>}>
    {jobs.map(({ name, nextRunMs }) => (
      <Row title={name} href={link("jobs", "show", name)}>
        <When atMs={nextRunMs} />
      </Row>
    ))}
    {jobs.length === 0 && (
      <Empty>
        {say.nothingIsScheduled()} <a href={link("jobs", "new")}>{say.createAJob()}</a>.
      </Empty>
    )}
  </Card>
);

const Learned = ({ learned }: Status) => (
  <Card title={say.learnedLately()} aside={<a href={link("learning")}>{say.journey()}</a>}>
    {learned.map(({ summary, kind, status, atMs }) => (
      <Row title={summary} note={`${named(kind)} · ${fromNow(atMs)}`}>
        {status !== "applied" && <Badge word={status} />}
      </Row>
    ))}
    {learned.length === 0 && <Empty>{say.nothingLearned()}</Empty>}
  </Card>
);

/** Nothing until one of today's caps is reached. */
export function CapReached({ usd, tokens, usd_per_day, tokens_per_day }: Status["today"]) {
  if (usd >= usd_per_day) return <Problem>{say.costCapReached({ cap: dollars(usd_per_day) })}</Problem>;
  return tokens >= tokens_per_day ? <Problem>{say.tokenCapReached({ cap: short(tokens_per_day) })}</Problem> : null;
}
