// Daytona's API runs a command line and returns its text: no input, no stream, no way to cancel.
// So a command is uploaded, runs detached with its output in a file, and is polled for as long as it runs.

import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { toMs } from "../../../base/duration.ts";
import { UserError } from "../../../base/errors.ts";
import { keepStart, quote } from "../../../base/text.ts";
import type { Settings } from "../../../config/settings.ts";
import type { Backend, BackendContext } from "../backend.ts";
import { LARGEST_FILE_BYTES } from "../files.ts";
import type { Launch } from "../launch.ts";
import { say } from "../messages.ts";
import { KEPT_BYTES } from "../output.ts";
import { BOOT, bootLine, enter, StartWatch } from "../script.ts";
import { credential, machineName, withGrace } from "./cloud.ts";

const POLL_BYTES = 4 * 1024 * 1024;
const CALL_SECONDS = 30;
const ASLEEP = ["stopped", "archived", "paused"];
const BROKEN = ["error", "build_failed"];

interface Machine {
  id: string;
  state: string;
  errorReason?: string;
  networkBlockAll: boolean;
  toolboxProxyUrl: string;
}

class ApiError extends UserError {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(say.daytonaRefused({ status, detail: keepStart(detail, 300) }));
  }
}

/** Polling keeps `alive` fresh. The lifeline closes when the folder is removed, or a minute or two after Limpet has died. */
const startScript = (job: string, hasInput: boolean): string => `mkdir -m 700 ${job} && cd ${job} || exit
mv ${job}.in in && touch alive out || exit
lifeline() { while [ ! -e ended ] && [ -n "$(find alive -mmin -2)" ]; do sleep 0.1; done; }
( { cat in; rm in; ${hasInput ? "" : "lifeline"}
  } | { (cd && exec setsid sh -c ${quote(BOOT)} 2>&1); echo $? >ended
  } | { stdbuf -o0 head -c ${LARGEST_FILE_BYTES + KEPT_BYTES}; tail -c ${KEPT_BYTES}; } >>out
  mv ended status ) </dev/null >/dev/null 2>&1 &`;

/** Waits up to two seconds for news. Prints the exit status, if there is one yet, a colon, and the next output. */
const pollScript = (job: string, offset: number): string => `cd ${job} && touch alive || exit
for try in $(seq 20); do [ -e status ] || [ $(wc -c <out) -gt ${offset} ] && break; sleep 0.1; done
echo "$(cat status 2>/dev/null):"; tail -c +${offset + 1} out | head -c ${POLL_BYTES} | base64`;

class Daytona {
  constructor(
    private readonly settings: Settings,
    private readonly name: string,
  ) {}

  /** Makes the machine or wakes it. Daytona itself stops it when idle, and keeps its disk. */
  async wake(signal: AbortSignal): Promise<Machine> {
    const { daytona } = this.settings.config.terminal;
    const network = this.settings.config.terminal.network === true;
    const { name } = this;
    const all = `${daytona.api_url.replace(/\/$/, "")}/sandbox`;
    const wanted = {
      name,
      snapshot: daytona.snapshot,
      networkBlockAll: !network,
      autoStopInterval: Math.max(1, Math.round(toMs(daytona.sleep_after) / 60_000)),
      autoDeleteInterval: -1,
    };
    // A conflict means that another command got there first.
    const unless = (status: number) => (error: unknown) => {
      if (!(error instanceof ApiError && error.status === status)) throw error;
    };
    for (; ; await setTimeout(500, undefined, { signal })) {
      const machine = (await this.call(`${all}/${name}`, "GET", undefined, signal).catch(unless(404))) as
        | Machine
        | undefined;
      if (!machine) await this.call(all, "POST", wanted, signal).catch(unless(409));
      else if (BROKEN.includes(machine.state))
        throw new UserError(say.daytonaBroken({ name, cause: machine.errorReason ?? machine.state }));
      else if (ASLEEP.includes(machine.state))
        await this.call(`${all}/${machine.id}/start`, "POST", undefined, signal).catch(unless(409));
      else if (machine.state === "started") {
        if (machine.networkBlockAll === network)
          await this.call(`${all}/${machine.id}/network-settings`, "POST", { networkBlockAll: !network }, signal);
        return machine;
      }
    }
  }

  async run(launch: Launch): Promise<number> {
    const { signal, input } = launch;
    const machine = await this.wake(signal);
    const toolbox = `${machine.toolboxProxyUrl.replace(/\/$/, "")}/${machine.id}`;
    const job = `/tmp/limpet-${randomUUID()}`;
    const form = new FormData();
    form.set("file", new Blob([bootLine(launch, enter("limpet-files")), new Uint8Array(input ?? [])]));
    const output = new StartWatch(launch.onOutput);
    try {
      await this.call(`${toolbox}/files/upload-v2?path=${job}.in`, "POST", form, signal);
      await this.shell(toolbox, startScript(job, input !== undefined));
      for (let offset = 0; ; ) {
        const [status, encoded = ""] = (await this.shell(toolbox, pollScript(job, offset), signal)).split(":");
        const chunk = Buffer.from(encoded, "base64");
        offset += chunk.length;
        output.add(chunk);
        if (!status || chunk.length === POLL_BYTES) continue;
        if (!output.started) throw new UserError(say.notStarted({ cause: String(output.before) }));
        return Number(status);
      }
    } finally {
      // If this fails, the lifeline runs out by itself.
      await this.shell(toolbox, `rm -rf ${job} ${job}.in`).catch(() => {});
    }
  }

  /** Some versions split the command line themselves, knowing no escapes. This form reads the same to them all. */
  private async shell(toolbox: string, script: string, signal = AbortSignal.timeout(CALL_SECONDS * 1000)) {
    const command = `sh -c "echo ${Buffer.from(script).toString("base64")} | base64 -d | sh"`;
    const answer = await this.call(`${toolbox}/process/execute`, "POST", { command, timeout: CALL_SECONDS }, signal);
    const { exitCode, result } = answer as { exitCode?: number; result: string };
    if (exitCode) throw new UserError(say.daytonaLost({ cause: result.trim() }));
    return result;
  }

  private async call(url: string, method: string, body: object | undefined, signal: AbortSignal): Promise<unknown> {
    const isForm = body instanceof FormData;
    const headers = {
      authorization: `Bearer ${credential(this.settings, "DAYTONA_API_KEY")}`,
      ...(body && !isForm && { "content-type": "application/json" }),
    };
    const response = await fetch(url, { method, headers, body: isForm ? body : JSON.stringify(body), signal });
    const text = await response.text();
    if (!response.ok) throw new ApiError(response.status, text);
    return text ? JSON.parse(text) : undefined;
  }
}

export function daytonaBackend(context: BackendContext): Backend {
  const { settings } = context;
  const daytona = new Daytona(settings, machineName(context, settings.config.terminal.daytona.name));
  return { run: (launch) => withGrace(launch.signal, daytona.run(launch)) };
}
