import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { call, type Output } from "../api.ts";
import { act } from "../data.ts";
import { link } from "../format.ts";
import { Choice, Header, submitted } from "../kit.tsx";

const KINDS = { Task: false, Reminder: true };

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
      <Header title={job ? `Edit ${job.name}` : "New job"} />
      <form class="card form" onSubmit={save}>
        <Choice label="Kind" options={KINDS} value={isReminder} onChoose={setReminder} />
        <Field
          label="What"
          hint={isReminder ? "Sent as it is, without a model." : "Limpet does this, and sends you a report."}
        >
          <textarea name="task" rows={3} defaultValue={job?.prompt ?? job?.reminder} />
        </Field>
        <Field label="When" hint="Such as every 2h, in 20m, 0 8 * * 1-5, or weekdays at eight.">
          <input name="schedule" defaultValue={job?.schedule} required />
        </Field>
        <div class="columns">
          <Field label="Name" hint={job ? "A job keeps its name." : "By default, from its first words."}>
            <input name="name" defaultValue={job?.name} readOnly={!!job} autocomplete="off" />
          </Field>
          <Field label="Time zone" hint="By default, Limpet's own.">
            <input name="timezone" defaultValue={job?.timezone} />
          </Field>
        </div>
        <Field
          label="Report to"
          hint="Addresses such as telegram:1001 or dashboard:local. By default, the first owner."
        >
          <input name="deliver" defaultValue={job?.addresses.join(", ")} />
        </Field>
        {!isReminder && (
          <Field
            label="Script"
            hint="Optional. Its output is sent; with a task, the model runs only when that output is new."
          >
            <textarea name="script" rows={1} defaultValue={job?.script} spellcheck={false} />
          </Field>
        )}
        <div class="actions">
          <button type="submit" class="primary" disabled={isSaving}>
            {job ? "Save" : "Create job"}
          </button>
          <a class="button" href={job ? link("jobs", "show", job.name) : link("jobs")}>
            Cancel
          </a>
        </div>
      </form>
    </>
  );
}

const Field = ({ label, hint, children }: { label: string; hint: string; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noLabelWithoutControl: the control is its child
  <label>
    <strong>{label}</strong>
    {children}
    <span class="note">{hint}</span>
  </label>
);
