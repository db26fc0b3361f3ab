// What `terminal.network` and `terminal.credentials` come to on each back end.

import type { Config } from "../../../config/schema/index.ts";
import type { Problem } from "../../../config/yaml.ts";
import { BACKENDS } from "../backends/table.ts";
import { say } from "../messages.ts";
import { isFiltered } from "../settings.ts";

type Terminal = Config["terminal"];
type Mode = Terminal["network"];

const NARROWEST_FIRST: Mode[] = [false, "ask", "filtered", true];

export const isNarrower = (mode: Mode, than: Mode): boolean =>
  NARROWEST_FIRST.indexOf(mode) < NARROWEST_FIRST.indexOf(than);

/** The mode that is in force. */
export function networkOf({ backend, network }: Terminal): Mode {
  const { exposes, filters } = BACKENDS[backend];
  if (exposes) return true;
  return filters ? network : network === true;
}

/** What the settings ask for, and the back end cannot give. */
export function networkCautions({ terminal }: Config): Problem[] {
  const { backend, network, credentials } = terminal;
  const inForce = networkOf(terminal);
  const cautions: Problem[] = [];
  if (isFiltered(network) && inForce === false)
    cautions.push({ path: ["terminal", "network"], message: say.cannotFilter({ backend }) });
  if (Object.keys(credentials).length > 0 && !isFiltered(inForce))
    cautions.push({ path: ["terminal", "credentials"], message: say.credentialsNeedDoor() });
  return cautions;
}
