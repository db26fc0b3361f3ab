import type { Settings } from "../../config/settings.ts";
import type { Tenant } from "./tenant.ts";
import { Workbench, type WorkbenchPlan } from "./workbench.ts";

const MOST_IDLE = 16;

/** Threads share their chat's. A job has its own, wherever it reports. */
const placeOf = ({ audience, origin, job }: Tenant): string =>
  JSON.stringify(job === undefined ? [audience, origin?.channel, origin?.chat] : [audience, job]);

/** The lasting sandboxes: one for each chat and each job, for as long as its rights stay the same. */
export class Workbenches {
  private readonly all = new Set<Workbench>();
  private readonly current = new Map<string, { workbench: Workbench; terms: string; termsNow(): string }>();
  private readonly stopWatching: () => void;

  constructor(settings: Settings) {
    this.stopWatching = settings.onChange(() => {
      for (const [place, { terms, termsNow }] of this.current) if (termsNow() !== terms) this.retire(place);
    });
  }

  /** `termsNow` spells out all that is fixed at a sandbox's start, or that a server in it could hold on to. */
  open(tenant: Tenant, plan: () => WorkbenchPlan, termsNow: () => string): Workbench {
    const [place, terms] = [placeOf(tenant), termsNow()];
    const known = this.current.get(place);
    const isUsable = known?.terms === terms && !known.workbench.signal.aborted;
    if (!isUsable) this.retire(place);
    const workbench = isUsable ? known.workbench : this.start(tenant, plan());
    // The map's order is that of last use.
    this.current.delete(place);
    const idle = [...this.current].filter(([, other]) => other.workbench.commands.size === 0);
    for (const [oldest] of idle.slice(0, 1 - MOST_IDLE)) this.retire(oldest);
    this.current.set(place, { workbench, terms, termsNow });
    return workbench;
  }

  /** One that no other command will be given. */
  start({ audience, origin, job }: Tenant, plan: WorkbenchPlan): Workbench {
    const workbench = new Workbench({ audience, origin, job }, plan);
    this.all.add(workbench);
    void workbench.ended.then(() => this.all.delete(workbench));
    return workbench;
  }

  retireWhere(isOver: (tenant: Tenant) => boolean): void {
    for (const [place, { workbench }] of this.current) if (isOver(workbench.tenant)) this.retire(place);
  }

  async close(): Promise<void> {
    this.stopWatching();
    for (const workbench of this.all) workbench.end();
    await Promise.all([...this.all].map(({ ended }) => ended));
  }

  private retire(place: string): void {
    this.current.get(place)?.workbench.retire();
    this.current.delete(place);
  }
}
