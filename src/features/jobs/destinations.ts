import { formatAddress } from "../../../channels/address.ts";
import { isPrivate } from "../../access/policy.ts";
import { type Audience, TERMINAL_ORIGIN } from "../../store/origin.ts";
import type { Definition, Destination, JobContext } from "./job.ts";

/** A job that names no address goes to whoever is the first owner when it runs. */
export const addressesOf = ({ spec }: Pick<Definition, "spec">, app: JobContext): string[] =>
  spec.deliver.length > 0 ? spec.deliver : [formatAddress(app.people.ownerAddresses()[0] ?? TERMINAL_ORIGIN)];

/** The least trusted destination's. Two untrusted ones must not see each other's memory, so the job gets its own. */
export function audienceOf(name: string, destinations: Destination[]): Audience {
  const [first = "private", ...others] = new Set(
    destinations.map(({ audience }) => audience).filter((audience) => !isPrivate(audience)),
  );
  return others.length > 0 ? `group:job:${name}` : first;
}
