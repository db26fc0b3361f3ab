import { ChannelError, type Host, isRefusal, type MessageKind } from "../contract.ts";
import { USED_UP } from "./api.ts";
import { say } from "./messages.ts";

const SENDS = 10;
/** What was held must leave room for the answer to the message that released it. */
const KEPT_FOR_ANSWERS = 3;
const UNASKED: (MessageKind | undefined)[] = ["report", "message", "alert"];

/** What a person's latest message allows. */
interface Allowance {
  messageId: string;
  token?: string;
  used: number;
}

/**
 * Each message from a person buys the bot ten of its own, for about a day. The count is kept here, and the day is
 * left to WeChat, since it is not exact. The outbox holds what has to wait.
 */
export class Ration {
  constructor(
    private readonly host: Host,
    private readonly state: Host["state"],
  ) {}

  of(person: string): Allowance | undefined {
    return JSON.parse(this.state.get(`allowance ${person}`) ?? "null") ?? undefined;
  }

  renew(person: string, messageId: string, token: string | undefined): void {
    const before = this.of(person);
    if (before?.messageId !== messageId) this.set(person, { messageId, token: token ?? before?.token, used: 0 });
    this.host.deliveries.release(person);
  }

  /** Runs `send` if one more message of this kind may go, and tells it whether that is the last. */
  async spend<Result>(
    person: string,
    kind: MessageKind | undefined,
    send: (token: string | undefined, isLast: boolean) => Promise<Result>,
  ): Promise<Result> {
    const most = UNASKED.includes(kind) ? SENDS - KEPT_FOR_ANSWERS : SENDS;
    const allowance = this.of(person);
    if (!allowance || allowance.used >= most) throw this.hold(person);
    const result = await send(allowance.token, allowance.used + 1 === most).catch((error: ChannelError) => {
      if (!isRefusal(error, USED_UP)) throw error;
      const hasWrittenSince = this.of(person)?.messageId !== allowance.messageId;
      throw hasWrittenSince ? new ChannelError("transient", error.text) : this.hold(person);
    });
    const latest = this.of(person) ?? allowance;
    try {
      this.set(person, { ...latest, used: latest.used + 1 });
    } catch (error) {
      // The message is out, and to fail now would send it again.
      this.host.log.warn(`wechat: Could not count a message: ${error}`);
    }
    return result;
  }

  private set(person: string, allowance: Allowance): void {
    this.state.set(`allowance ${person}`, JSON.stringify(allowance));
  }

  private hold(to: string): ChannelError {
    this.host.warn(say.waits({ to }));
    return new ChannelError("held", say.held());
  }
}
