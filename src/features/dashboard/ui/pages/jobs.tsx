import { call, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { dotted, fullTime, link } from "../format.ts";
import { Badge, Button, Card, Facts, Fold, Header, List, Loaded, Row, When } from "../kit.tsx";
import { Markdown } from "../markdown.tsx";
import { say } from "../messages.ts";
import { JobForm } from "./job-form.tsx";

const REFRESH_MS = 2000;
const DONE = { runNow: say.jobRuns, pause: say.jobPaused, resume: say.jobResumed, remove: say.jobRemoved };
const TROUBLES = ["failed", "capped", "incomplete", "refused", "interrupted"];
const CAUSES = { slot: "", retry: "", manual: say.onRequest(), trigger: say.triggered() };

type Job = Output<"job">;

const control = (name: string, verb: keyof typeof DONE) =>
  act(call("controlJob", { name, verb }), DONE[verb]({ name }));

export function Jobs({ path: [view, name = ""] }: { path: string[] }) {
  if (view === "new") return <JobForm />;
  return view ? <OneJob name={name} isEditing={view === "edit"} /> : <AllJobs />;
}

const AllJobs = () => (
  <>
    <Header title={say.jobs()} note={say.jobsNote()}>
      <a class="button primary" href={link("jobs", "new")}>
        {say.newJob()}
      </a>
    </Header>
    <Card title={say.scheduled()}>
      <List pages={usePages("jobs", {}, REFRESH_MS)} empty={say.noJobs()}>
        {(job) => (
          <Row
            key={job.name}
            title={[
              <a href={link("jobs", "show", job.name)}>{job.name}</a>,
              job.last_status && TROUBLES.includes(job.last_status) && <Badge word={job.last_status} />,
              job.isUndelivered && <Badge word="undelivered" />,
            ]}
            note={`${job.inWords} · ${job.timezone}`}
          >
            <div class="actions">
              {job.next_run ? <When atMs={Date.parse(job.next_run)} /> : <Badge word="paused" />}
              <Controls {...job} />
            </div>
          </Row>
        )}
      </List>
    </Card>
    <Runs />
  </>
);

const Controls = ({ name, paused, isFinished }: Job) => (
  <>
    <Button label={say.runNow()} onPress={() => control(name, "runNow")} />
    {!isFinished && (
      <Button label={paused ? say.resume() : say.pause()} onPress={() => control(name, paused ? "resume" : "pause")} />
    )}
  </>
);

const OneJob = ({ name, isEditing }: { name: string; isEditing: boolean }) => (
  <Loaded query={useQuery("job", { name }, REFRESH_MS)}>
    {(job) => (isEditing ? <JobForm key={job.name} job={job} /> : <Details {...job} />)}
  </Loaded>
);

function Details(job: Job) {
  const { name, next_run, pause_reason, isHeartbeat } = job;
  const remove = async (): Promise<void> => {
    if (confirm(say.askRemoveJob({ name })) && (await control(name, "remove"))) location.hash = link("jobs");
  };
  const facts = {
    [say.nextRun()]: next_run
      ? fullTime(Date.parse(next_run), job.timezone)
      : pause_reason
        ? say.pausedFor({ reason: pause_reason })
        : say.none(),
    [say.reportsTo()]: job.deliver.replace("terminal:local", say.localChats()),
    [say.prompt()]: isHeartbeat ? say.heartbeatPrompt() : job.prompt,
    [say.reminder()]: job.reminder,
    [say.script()]: job.script,
    [say.model()]: job.model,
    [say.skills()]: job.skills.join(", "),
    [say.mayRun()]: job.commands.join("\n"),
    [say.secrets()]: job.secrets.join(", "),
  };
  return (
    <>
      <Header title={name} note={`${job.inWords} · ${job.timezone}`}>
        <Controls {...job} />
        {!isHeartbeat && (
          <>
            <a class="button" href={link("jobs", "edit", name)}>
              {say.edit()}
            </a>
            <Button label={say.remove()} onPress={remove} />
          </>
        )}
      </Header>
      <Facts facts={facts} />
      <Runs name={name} timezone={job.timezone} />
    </>
  );
}

const Runs = ({ name, timezone }: { name?: string; timezone?: string }) => (
  <Card title={say.pastRuns()}>
    <List pages={usePages("runs", { name }, REFRESH_MS)} empty={say.noRuns()}>
      {({ id, job, hasJob, status, late, cause, report, problem, deliveries, sessionId, startedMs, claimedMs }) => {
        const unsent = deliveries.flatMap(({ to, error }) => (error ? say.notDelivered({ to, error }) : []));
        return (
          <article key={id}>
            <Row
              title={[
                name ? (
                  fullTime(startedMs ?? claimedMs, timezone)
                ) : hasJob ? (
                  <a href={link("jobs", "show", job)}>{job}</a>
                ) : (
                  job
                ),
                <Badge word={status} />,
                late === 1 && <Badge word="late" />,
                deliveries.some(({ status }) => status === "failed") && <Badge word="undelivered" />,
              ]}
              note={dotted(CAUSES[cause], problem, ...unsent)}
            >
              <div class="actions">
                {sessionId && <a href={link("sessions", sessionId)}>{say.session()}</a>}
                <When atMs={startedMs ?? claimedMs} />
              </div>
            </Row>
            {report && (
              <Fold summary={say.report()} startsOpen={!!name}>
                <Markdown text={report} />
              </Fold>
            )}
          </article>
        );
      }}
    </List>
  </Card>
);
