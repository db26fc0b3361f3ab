import type { Config } from "../../config/schema/index.ts";
import type { Backend, BackendContext } from "../backend.ts";

export type BackendName = Config["terminal"]["backend"];

export interface BackendKind {
  /** Where commands run, if that is no sandbox. `terminal.approval: auto` then asks. */
  exposes?: string;
  /** On another machine, which has files of its own and no mounts. */
  remote?: boolean;
  /** What to try when it cannot start. */
  fix: string;
  load(): Promise<(context: BackendContext) => Backend>;
}

export const BACKENDS: Partial<Record<BackendName, BackendKind>> & Record<"sandbox" | "local", BackendKind> = {
  sandbox: {
    fix: "Install bubblewrap (apt install bubblewrap). If it is there, see docs/commands.md on allowing user namespaces.",
    load: async () => (await import("./bubblewrap.ts")).bubblewrapBackend,
  },
  local: {
    exposes: "unsandboxed on the host",
    fix: "Check that /bin/sh exists and that workspace/files can be entered.",
    load: async () => (await import("./local.ts")).localBackend,
  },
};
