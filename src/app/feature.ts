// The contract between Limpet and a feature. docs/extending.md has an example.

import type { Command } from "commander";
import type { z } from "zod";
import type { Finding } from "../../channels/contract.ts";
import type { Extensions } from "../agent/extensions.ts";
import type { Text } from "../base/messages.ts";
import type { Home } from "../config/home.ts";
import type { Check, Rules } from "../config/load.ts";
import type { LogEcho } from "../config/log.ts";
import type { Settings } from "../config/settings.ts";
import type { ChatExtension, Core } from "../gateway/core.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Session } from "../store/sessions.ts";

/** One row of `src/features/index.ts`. */
export interface Feature {
  /** Its keys at the top of `config.yaml`. */
  settings?: z.ZodRawShape;
  /** What is allowed, but may not do what it seems to, in whole sentences. Whoever changes that section is told. */
  cautions?: Check;
  shellCommands?: ShellCommands[];
  /** Called once for each app, in any process. It starts nothing. */
  open?(app: App): OpenFeature;
}

/** The names of some `limpet` commands, and the module that adds them, which is loaded only when one is used. */
export type ShellCommands = [names: string[], load: () => Promise<{ register(program: Command, cli: Cli): void }>];

/** What a feature adds. Anything else that it returns is for the features that `use` it. */
export interface OpenFeature extends ChatExtension {
  /** Begins its background work, which ends with the gateway's signal or at `stop`. */
  start?(gateway: Gateway): void | Promise<void>;
  stop?(): Promise<void>;
  /** Frees what it holds, whether or not it was started. */
  close?(): Promise<void>;
  /** Another process has changed the store or the settings. */
  refresh?(): void;
  /** Deletes what it no longer needs. Called once a day. */
  prune?(nowMs: number, signal: AbortSignal): void | Promise<void>;
  /** Deletes what it keeps of a session that is about to be deleted. If it rejects, the session stays. */
  forgetSession?(session: Session, signal: AbortSignal): Promise<void>;
  /** Puts in the journey what people have changed by hand. */
  noticeEdits?(): void;
  /** What `limpet` commands may ask of it in the running gateway. */
  controls?: Record<string, (params: never) => unknown>;
  /** Its questions in `limpet setup`, which come first. */
  setUp?(cli: Cli): Promise<void>;
  /** An account of the owner's, or another extra, that `limpet setup` offers to connect, after the chat apps. */
  account?: { title: Text; isSetUp?(): boolean; connect(): Promise<void> };
  /** What stays behind in the zone that `timezone` was until now, and how to move it. */
  zoneChanged?(from: string): Text | undefined;
  /** Those of its questions that depend on which model was chosen. */
  afterModelSetup?(): Promise<void>;
  /** Its part of `limpet status`. */
  status?(): { json: object; lines: [label: string, text: string][] };
  /** Its parts of `limpet doctor`, by their headings. */
  checks?: Record<string, () => Promise<Finding[]>>;
}

export interface App extends Core {
  extensions: Extensions<OpenFeature>;
  /** What another feature's `open` returns. */
  use<Opened extends OpenFeature>(open: (app: App) => Opened): Opened;
  close(): Promise<void>;
}

/** How a `limpet` command reaches the home that was chosen. */
export interface Cli {
  readonly profile: string | undefined;
  readonly home: Home;
  readonly rules: Rules;
  /** Completes the home, and prints the settings' warnings. */
  settings(): Settings;
  /** The caller closes it. */
  openApp(settings?: Settings, echo?: LogEcho): App;
  /** Afterwards a running gateway takes up whatever `work` changed. */
  withApp(work: (app: App) => void | Promise<void>): Promise<void>;
  /** The same, with what a feature's `open` returns. */
  withFeature<Opened extends OpenFeature>(
    open: (app: App) => Opened,
    work: (opened: Opened & App) => void | Promise<void>,
  ): Promise<void>;
  refreshGateway(): Promise<void>;
}
