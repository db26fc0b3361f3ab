import type { Address } from "../../channels/address.ts";
import type { Channel } from "../../channels/contract.ts";

/** Previews leave a third of a platform's allowance to finished messages. */
const HEADROOM = 1.5;

/** The rate limit that the turns of one chat, or of one workspace, share. */
export class Pace {
  private nextPreviewAt = 0;
  private nextEditAt = 0;

  constructor(private readonly gapMs: number) {}

  get previewWaitMs(): number {
    return this.nextPreviewAt - performance.now();
  }

  get editWaitMs(): number {
    return this.nextEditAt - performance.now();
  }

  /** Every call puts off the next preview. */
  spend(): void {
    this.nextPreviewAt = Math.max(this.nextPreviewAt, performance.now() + this.gapMs * HEADROOM);
  }

  barEdits(ms: number): void {
    this.nextEditAt = Math.max(this.nextEditAt, performance.now() + ms);
  }
}

export class Paces {
  private readonly byScope = new Map<string, Pace>();

  of(channel: Channel, { channel: name, chat }: Address): Pace {
    const scope = channel.editLimit?.per === "workspace" ? name : `${name}:${chat}`;
    const pace = this.byScope.get(scope) ?? new Pace(channel.editLimit?.gapMs ?? channel.gapMs({ chat }));
    this.byScope.set(scope, pace);
    return pace;
  }
}
