import { useEffect, useMemo, useState } from "preact/hooks";
import { call, type Output } from "../api.ts";
import { act } from "../data.ts";
import { link } from "../format.ts";
import { Button, Choice, Field, Header, Problem, submitted } from "../kit.tsx";
import { say } from "../messages.ts";
import { kept, useShared } from "../shared.ts";

const KINDS = { [say.task()]: false, [say.reminder()]: true };

type Job = Output<"job">;

const fieldsOf = (job?: Job) => ({
  name: job?.name ?? "",
  task: job?.prompt ?? job?.reminder ?? "",
  schedule: job?.shownSchedule ?? "",
  timezone: job?.timezone ?? "",
  deliver: job?.addresses.join(", ") ?? "",
  script: job?.script ?? "",
});

type Fields = ReturnType<typeof fieldsOf>;
/** Only what was changed, and the version of the job that it was changed in. */
type Draft = Partial<Fields> & { isReminder?: boolean; version?: string };

export function JobForm({ job }: { job?: Job }) {
  const draft = kept<Draft>(`job ${job?.name ?? ""}`, {});
  const opened = useMemo(() => ({ version: job?.version, leaving: new AbortController() }), []);
  const { version = opened.version, isReminder = !!job?.reminder, ...changed } = useShared(draft);
  const fields = { ...fieldsOf(job), ...changed };
  const [isSaving, setSaving] = useState(false);
  useEffect(() => () => opened.leaving.abort(), []);

  const change = (part: Draft): void => draft.set({ version, ...draft.value, ...part });
  const bound = (name: keyof Fields) => ({
    name,
    value: fields[name],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => change({ [name]: currentTarget.value }),
  });
  function leaveFor(address: string): void {
    opened.leaving.abort();
    draft.set({});
    location.hash = address;
  }
  const save = submitted(async ({ name, schedule, timezone, task, script, deliver }) => {
    if (isSaving) return;
    // With neither task nor script, an edit would keep the old ones.
    const work = isReminder ? { reminder: task ?? "" } : { prompt: script ? task : (task ?? ""), script };
    const isSameTime = schedule === job?.shownSchedule && timezone === job?.timezone;
    const input = {
      ...work,
      name,
      timezone,
      version,
      schedule: isSameTime ? undefined : schedule,
      deliver: deliver ? [deliver] : [],
    };
    setSaving(true);
    await act(
      call("saveJob", input, opened.leaving.signal).then((saved) => {
        leaveFor(link("jobs", "show", saved.name));
        return saved.report;
      }),
    );
    setSaving(false);
  });
  return (
    <>
      <Header title={job ? say.editJob({ name: job.name }) : say.newJob()} />
      <form class="card form" onSubmit={save}>
        <Choice
          label={say.kind()}
          options={KINDS}
          value={isReminder}
          onChoose={(isReminder) => change({ isReminder })}
        />
        <Field label={say.what()} hint={isReminder ? say.reminderHint() : say.taskHint()}>
          <textarea {...bound("task")} rows={3} required={isReminder || !fields.script.trim()} />
        </Field>
        <Field label={say.when()} hint={say.scheduleHint()}>
          <input {...bound("schedule")} required />
        </Field>
        <div class="columns">
          <Field label={say.name()} hint={job ? say.nameIsKept() : say.nameHint()}>
            <input {...bound("name")} readOnly={!!job} autocomplete="off" />
          </Field>
          <Field label={say.timeZone()} hint={say.zoneHint()}>
            <input {...bound("timezone")} />
          </Field>
        </div>
        <Field label={say.reportTo()} hint={say.deliverHint()}>
          <input {...bound("deliver")} />
        </Field>
        {!isReminder && (
          <Field label={say.script()} hint={say.scriptHint()}>
            <textarea {...bound("script")} rows={1} spellcheck={false} />
          </Field>
        )}
        {version !== job?.version && !isSaving && (
          <Problem>
            {say.jobChanged()} <Button label={say.keepMyChanges()} onPress={() => change({ version: job?.version })} />
          </Problem>
        )}
        <div class="actions">
          <button type="submit" class="primary" aria-busy={isSaving}>
            {isSaving ? say.saving() : job ? say.save() : say.createJob()}
          </button>
          <Button label={say.cancel()} onPress={() => leaveFor(job ? link("jobs", "show", job.name) : link("jobs"))} />
        </div>
      </form>
    </>
  );
}
