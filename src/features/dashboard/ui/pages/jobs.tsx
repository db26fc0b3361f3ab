import { call, type Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { fullTime, link } from "../format.ts";
import { Badge, Button, Card, Fold, Header, List, Loaded, Row, When } from "../kit.tsx";
import { Markdown } from "../markdown.tsx";
import { JobForm } from "./job-form.tsx";

const REFRESH_MS = 2000;
const DONE = { runNow: "Started.", pause: "Paused.", resume: "Resumed.", remove: "Removed." };

type Job = Output<"job">;

const control = (name: string, verb: keyof typeof DONE) => act(call("controlJob", { name, verb }), DONE[verb]);

export function Jobs({ path: [view, name = ""] }: { path: string[] }) {
  if (view === "new") return <JobForm />;
  return view ? <OneJob name={name} isEditing={view === "edit"} /> : <AllJobs />;
}

const AllJobs = () => (
  <>
    <Header title="Jobs" note="What Limpet does on a schedule">
      <a class="button primary" href={link("jobs", "new")}>
        New job
      </a>
    </Header>
    <Card title="Scheduled">
      <List pages={usePages("jobs", {}, REFRESH_MS)} empty="No jobs yet. Create one, or ask for one in any chat.">
        {(job) => (
          <Row
            key={job.name}
            title={[
              <a href={link("jobs", "show", job.name)}>{job.name}</a>,
              job.last_status === "failed" && <Badge word="failed" />,
            ]}
            note={job.inWords}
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

const Controls = ({ name, paused }: Job) => (
  <>
    <Button label="Run now" onPress={() => control(name, "runNow")} />
    <Button label={paused ? "Resume" : "Pause"} onPress={() => control(name, paused ? "resume" : "pause")} />
  </>
);

const OneJob = ({ name, isEditing }: { name: string; isEditing: boolean }) => (
  <Loaded query={useQuery("job", { name }, isEditing ? undefined : REFRESH_MS)}>
    {(job) => (isEditing ? <JobForm job={job} /> : <Details {...job} />)}
  </Loaded>
);

function Details(job: Job) {
  const { name, next_run, pause_reason, isHeartbeat } = job;
  const remove = async (): Promise<void> => {
    if (confirm(`Remove the job "${name}"?`) && (await control(name, "remove"))) location.hash = link("jobs");
  };
  const facts = {
    "Next run": next_run
      ? fullTime(Date.parse(next_run), job.timezone)
      : pause_reason
        ? `Paused (${pause_reason})`
        : "None",
    "Reports to": job.deliver.replace("terminal:local", "the chat here and in the terminal"),
    Prompt: isHeartbeat ? "The checks in workspace/HEARTBEAT.md" : job.prompt,
    Reminder: job.reminder,
    Script: job.script,
    Model: job.model,
    Skills: job.skills.join(", "),
    "May run": job.commands.join("\n"),
    Secrets: job.secrets.join(", "),
  };
  return (
    <>
      <Header title={name} note={`${job.inWords} · ${job.timezone}`}>
        <Controls {...job} />
        {!isHeartbeat && (
          <>
            <a class="button" href={link("jobs", "edit", name)}>
              Edit
            </a>
            <Button label="Remove" onPress={remove} />
          </>
        )}
      </Header>
      <dl class="card">{Object.entries(facts).map(([term, value]) => value && [<dt>{term}</dt>, <dd>{value}</dd>])}</dl>
      <Runs name={name} timezone={job.timezone} />
    </>
  );
}

const Runs = ({ name, timezone }: { name?: string; timezone?: string }) => (
  <Card title="Past runs">
    <List pages={usePages("runs", { name }, REFRESH_MS)} empty="Nothing has run yet. Run now tries a job at once.">
      {({ id, job, status, late, cause, report, problem, deliveries, sessionId, startedMs, claimedMs }) => {
        const unsent = deliveries.flatMap(({ to, error }) => (error ? `Not delivered to ${to}: ${error}` : []));
        return (
          <article key={id}>
            <Row
              title={[
                name ? fullTime(startedMs ?? claimedMs, timezone) : job,
                <Badge word={status} />,
                late === 1 && <Badge word="late" />,
              ]}
              note={[cause === "manual" && "On request", problem, ...unsent].filter(Boolean).join(" · ")}
            >
              <div class="actions">
                {sessionId && <a href={link("sessions", sessionId)}>Session</a>}
                <When atMs={startedMs ?? claimedMs} />
              </div>
            </Row>
            {report && (
              <Fold summary="Report" startsOpen={!!name}>
                <Markdown text={report} />
              </Fold>
            )}
          </article>
        );
      }}
    </List>
  </Card>
);
