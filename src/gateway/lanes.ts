import { formatAddress } from "../../channels/address.ts";
import type { Config } from "../config/schema/index.ts";
import type { Origin } from "../store/origin.ts";

const EXPRESS = "!";

/** Whether nobody but the sender speaks in the origin's session. */
export const hasOwnSession = ({ direct, thread }: Origin, { sessions }: Config): boolean =>
  direct || (thread ? sessions.thread_per_user : sessions.group_per_user);

export const laneOf = (origin: Origin, config: Config): string =>
  formatAddress(origin) + (!origin.direct && hasOwnSession(origin, config) ? ` ${origin.sender}` : "");

/** Commands that act at once have a queue of their own beside each lane, so they are stored like any message. */
export const expressLane = (lane: string): string => EXPRESS + lane;
export const isExpress = (lane: string): boolean => lane.startsWith(EXPRESS);
export const mainLane = (lane: string): string => (isExpress(lane) ? lane.slice(EXPRESS.length) : lane);
