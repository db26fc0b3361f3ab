import { useState } from "preact/hooks";
import { call, type Output } from "../api.ts";
import { act } from "../data.ts";
import { link } from "../format.ts";
import { Choice, Field, Header, submitted } from "../kit.tsx";
import { say } from "../messages.ts";

const KINDS = { [say.task()]: false, [say.reminder()]: true };

export function JobForm({ job }: { job?: Output<"job"> }) {
  const [isReminder, setReminder] = useState(!!job?.reminder);
  const [isSaving, setSaving] = useState(false);
  const save = submitted(async ({ name, schedule = "", timezone, task, script, deliver }) => {
    // With neither task nor script, an edit would keep the old ones.
    const work = isReminder ? { reminder: task ?? "" } : { prompt: script ? task : (task ?? ""), script };
    const input = { ...work, name, schedule, timezone, deliver: deliver ? [deliver] : [], isNew: !job };
    setSaving(true);
    await act(
      call("saveJob", input).then((saved) => {
        location.hash = link("jobs", "show", saved.name);
        return saved.report;
      }),
    );
    setSaving(false);
  });
  return (
    <>
      <Header title={job ? say.editJob({ name: job.name }) : say.newJob()} />
      <form class="card form" onSubmit={save}>
        <Choice label={say.kind()} options={KINDS} value={isReminder} onChoose={setReminder} />
        <Field label={say.what()} hint={isReminder ? say.reminderHint() : say.taskHint()}>
          <textarea name="task" rows={3} defaultValue={job?.prompt ?? job?.reminder} />
        </Field>
        <Field label={say.when()} hint={say.scheduleHint()}>
          <input name="schedule" defaultValue={job?.schedule} required />
        </Field>
        <div class="columns">
          <Field label={say.name()} hint={job ? say.nameIsKept() : say.nameHint()}>
            <input name="name" defaultValue={job?.name} readOnly={!!job} autocomplete="off" />
          </Field>
          <Field label={say.timeZone()} hint={say.zoneHint()}>
            <input name="timezone" defaultValue={job?.timezone} />
          </Field>
        </div>
        <Field label={say.reportTo()} hint={say.deliverHint()}>
          <input name="deliver" defaultValue={job?.addresses.join(", ")} />
        </Field>
        {!isReminder && (
          <Field label={say.script()} hint={say.scriptHint()}>
            <textarea name="script" rows={1} defaultValue={job?.script} spellcheck={false} />
          </Field>
        )}
        <div class="actions">
          <button type="submit" class="primary" disabled={isSaving}>
            {job ? say.save() : say.createJob()}
          </button>
          <a class="button" href={job ? link("jobs", "show", job.name) : link("jobs")}>
            {say.cancel()}
          </a>
        </div>
      </form>
    </>
  );
}
