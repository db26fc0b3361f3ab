import type { Config } from "../../../config/schema/index.ts";
import type { Backend, BackendContext } from "../backend.ts";

export interface BackendKind {
  /** Where commands run, if that is no sandbox. `terminal.approval: auto` then asks. */
  exposes?: string;
  /** On another machine, which has files of its own and no mounts. */
  remote?: boolean;
  /** What to try when it cannot start. */
  fix: string;
  load(): Promise<(context: BackendContext) => Backend>;
}

const bubblewrap: BackendKind = {
  fix: 'Install bubblewrap (apt install bubblewrap). If it is installed, see "No sandbox" in docs/commands.md.',
  load: async () => (await import("./bubblewrap.ts")).bubblewrapBackend,
};

const seatbelt: BackendKind = {
  fix: "Start Limpet outside any other sandbox, or set terminal.backend to docker.",
  load: async () => (await import("./seatbelt.ts")).seatbeltBackend,
};

export const BACKENDS: Record<Config["terminal"]["backend"], BackendKind> = {
  sandbox: process.platform === "darwin" ? seatbelt : bubblewrap,
  local: {
    exposes: "unsandboxed on the host",
    fix: "Check that /bin/sh exists and that workspace/files can be entered.",
    load: async () => (await import("./local.ts")).localBackend,
  },
  docker: {
    fix: "Check that the engine runs and has terminal.docker.image. For Podman, set terminal.docker.program to podman.",
    load: async () => (await import("./docker.ts")).dockerBackend,
  },
  singularity: {
    fix: "Check terminal.singularity.program and terminal.singularity.image.",
    load: async () => (await import("./singularity.ts")).singularityBackend,
  },
  ssh: {
    exposes: "unsandboxed on the SSH host",
    remote: true,
    fix: "Check the settings under terminal.ssh. The login must work without a password.",
    load: async () => (await import("./ssh.ts")).sshBackend,
  },
  daytona: {
    remote: true,
    fix: "Check DAYTONA_API_KEY in .env and the settings under terminal.daytona.",
    load: async () => (await import("./daytona.ts")).daytonaBackend,
  },
  modal: {
    remote: true,
    fix: "Check MODAL_TOKEN_ID and MODAL_TOKEN_SECRET in .env and the settings under terminal.modal.",
    load: async () => (await import("./modal.ts")).modalBackend,
  },
};
