import { call, type Output } from "../api.ts";
import { usePages, useQuery } from "../data.ts";
import { dollars, dotted, fromNow, fullTime, link, short } from "../format.ts";
import {
  Badge,
  Card,
  Empty,
  Facts,
  Gauge,
  Header,
  List,
  Loaded,
  Row,
  Stat,
  StopButton,
  When,
  withCode,
} from "../kit.tsx";
import { Markdown } from "../markdown.tsx";
import { say } from "../messages.ts";

const REFRESH_MS = 2000;

type Task = Output<"task">;

export const Tasks = ({ path: [id] }: { path: string[] }) => (id ? <OneTask id={Number(id)} /> : <AllTasks />);

const AllTasks = () => (
  <>
    <Header title={say.tasks()} note={say.tasksNote()} />
    <Card>
      <List pages={usePages("tasks", {}, REFRESH_MS)} empty={withCode(say.noTasks())}>
        {(task) => <TaskRow key={task.id} {...task} />}
      </List>
    </Card>
  </>
);

function TaskRow({ id, title, label, chat, status, tokens, usd, startedMs }: Task["children"][0]) {
  const spent = [tokens > 0 && say.tokenCount({ count: short(tokens) }), usd > 0 && dollars(usd)];
  const note = dotted(say.taskStarted({ label, chat, when: fromNow(startedMs) }), ...spent);
  return (
    <Row title={title} note={note} href={link("tasks", id)}>
      <Badge word={status} />
    </Row>
  );
}

function OneTask({ id }: { id: number }) {
  const query = useQuery("task", { id }, REFRESH_MS);
  const { label = say.task(), state, status, sessionId } = query.data ?? {};
  return (
    <>
      <Header title={label} note={state}>
        <a href={link("tasks")}>{say.allTasks()}</a>
        {sessionId && <a href={link("sessions", sessionId, query.data?.startedMs ?? 0)}>{say.transcript()}</a>}
        {status === "running" && <StopButton stop={() => call("stopTask", { id })} />}
      </Header>
      <Loaded query={query}>
        {(task) => (
          <>
            <Facts facts={factsOf(task)} />
            {(task.tokens > 0 || task.usd > 0 || task.maxUsd !== null) && <Spending {...task} />}
            <Card title={task.kind === "goal" ? say.planAndNotes() : say.output()}>
              {task.output ? (
                <div class="block">
                  {task.kind === "command" ? <pre>{task.output}</pre> : <Markdown text={task.output} />}
                </div>
              ) : (
                <Empty>{say.none()}</Empty>
              )}
            </Card>
            <div class="columns">
              <Hosts {...task} />
              {task.children.length > 0 && (
                <Card title={say.itsTasks()}>
                  {task.children.map((child) => (
                    <TaskRow key={child.id} {...child} />
                  ))}
                </Card>
              )}
              {task.parent && (
                <Card title={say.worksFor()}>
                  <TaskRow {...task.parent} />
                </Card>
              )}
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

const factsOf = ({ text, status, purpose, chat, startedMs, endedMs, deadlineMs }: Task) => ({
  [say.what()]: text,
  [say.status()]: <Badge word={status} />,
  [say.askedFor()]: purpose.includes(text) ? "" : purpose,
  [say.chat()]: chat,
  [say.startedAt()]: fullTime(startedMs),
  [endedMs === null ? say.deadline() : say.endedAt()]: fullTime(endedMs ?? deadlineMs),
});

const Spending = ({ usd, maxUsd, tokens, maxTokens }: Task) => (
  <div class="stats pair">
    {/* Nothing charged may mean that no price was known. */}
    {usd > 0 && <Spent label={say.cost()} value={usd} max={maxUsd} format={dollars} />}
    <Spent label={say.tokens()} value={tokens} max={maxTokens} format={short} />
  </div>
);

function Spent(props: { label: string; value: number; max: number | null; format(value: number): string }) {
  const { label, value, max, format } = props;
  return (
    <Stat label={label} value={format(value)} note={max === null ? undefined : say.ofLimit({ limit: format(max) })}>
      {max !== null && <Gauge isLimit label={say.budgetShare()} value={value} max={max} />}
    </Stat>
  );
}

const Hosts = ({ hosts }: Task) => (
  <Card title={say.hostsReached()}>
    {hosts.map(({ host, atMs }) => (
      <Row key={host} title={host}>
        <When atMs={atMs} />
      </Row>
    ))}
    {hosts.length === 0 && <Empty>{say.noHosts()}</Empty>}
  </Card>
);
