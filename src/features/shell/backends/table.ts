import type { Message } from "../../../base/messages.ts";
import type { Config } from "../../../config/schema/index.ts";
import type { Backend, BackendContext } from "../backend.ts";
import { say } from "../messages.ts";

export interface BackendKind {
  /** It is no sandbox, and says so in these words. `terminal.approval: auto` then asks. */
  exposes?: { question: Message; finding: Message };
  /** On another machine, which has files of its own and no mounts. */
  remote?: boolean;
  /** Its `/tmp` and detached servers outlast a command. */
  lasts?: boolean;
  /** Its commands cannot be typed to. */
  lacksInput?: boolean;
  /** It can be put behind the door. Any other sandbox has all of the network or none. */
  filters?: boolean;
  /** What to try when it cannot start. */
  fix: Message;
  load(): Promise<(context: BackendContext) => Backend>;
}

const bubblewrap: BackendKind = {
  lasts: true,
  filters: true,
  fix: say.fixBubblewrap(),
  load: async () => (await import("./bubblewrap.ts")).bubblewrapBackend,
};

const seatbelt: BackendKind = {
  fix: say.fixSeatbelt(),
  load: async () => (await import("./seatbelt.ts")).seatbeltBackend,
};

export const BACKENDS: Record<Config["terminal"]["backend"], BackendKind> = {
  sandbox: process.platform === "darwin" ? seatbelt : bubblewrap,
  local: {
    exposes: { question: say.askToRunHere(), finding: say.runsOnHost() },
    fix: say.fixLocal(),
    load: async () => (await import("./local.ts")).localBackend,
  },
  docker: {
    fix: say.fixDocker(),
    load: async () => (await import("./docker.ts")).dockerBackend,
  },
  singularity: {
    fix: say.fixSingularity(),
    load: async () => (await import("./singularity.ts")).singularityBackend,
  },
  ssh: {
    exposes: { question: say.askToRunThere(), finding: say.runsOnSshHost() },
    remote: true,
    fix: say.fixSsh(),
    load: async () => (await import("./ssh.ts")).sshBackend,
  },
  daytona: {
    remote: true,
    lacksInput: true,
    fix: say.fixDaytona(),
    load: async () => (await import("./daytona.ts")).daytonaBackend,
  },
  modal: {
    remote: true,
    lacksInput: true,
    fix: say.fixModal(),
    load: async () => (await import("./modal.ts")).modalBackend,
  },
};

/** Whether it is a sandbox on this machine, where commands see the working folder and the mounts alone. */
export const isConfined = ({ exposes, remote }: BackendKind): boolean => !exposes && !remote;
