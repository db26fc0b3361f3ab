import { rmSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse as parseEnv } from "dotenv";
import { askGateway } from "../../app/control.ts";
import { UserError } from "../../base/errors.ts";
import { packageRoot, readText, writeWhole } from "../../base/files.ts";
import type { Text } from "../../base/messages.ts";
import { findHome, type Home } from "../../config/home.ts";
import { proxiesOf } from "../../config/proxy.ts";
import { looksSecret, PROXY_VARIABLE } from "../../config/secrets.ts";
import type { Settings } from "../../config/settings.ts";
import { readSources } from "../../config/sources.ts";
import { mainEndpoint } from "../../models/endpoint.ts";
import { say } from "../messages.ts";
import { launchd } from "./launchd.ts";
import type { Definition, Manager, ServiceState } from "./manager.ts";
import { systemd } from "./systemd.ts";

const START_WITHIN_MS = 60_000;
const MANAGERS: Partial<Record<NodeJS.Platform, (definition: Definition) => Manager>> = {
  linux: systemd,
  darwin: launchd,
};

/** One profile's gateway, as the system's service manager runs it. */
export class Service {
  readonly manager: Manager;
  private readonly home: Home;
  /** How a person calls this profile. */
  readonly command: string;

  constructor(profile = "default", platform = process.platform) {
    const manage = MANAGERS[platform];
    if (!manage) throw new UserError(say.noServiceManager());
    const choice = profile === "default" ? [] : ["--profile", profile];
    const folders = [dirname(process.execPath), ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute)];
    this.home = findHome(profile);
    this.command = ["limpet", ...choice].join(" ");
    this.manager = manage({
      name: profile === "default" ? "limpet" : `limpet-${profile}`,
      args: [join(packageRoot, "dist", "limpet.js"), ...choice, "gateway"],
      env: { LIMPET_HOME: findHome().root, PATH: [...new Set(folders)].join(delimiter) },
      logs: this.home.logs,
    });
  }

  /** For this home. It asks no other program, and so never fails for want of one. */
  get isInstalled(): boolean {
    return readText(this.manager.file)?.includes(this.manager.homeLine) ?? false;
  }

  async state(): Promise<ServiceState | "not installed"> {
    return this.isInstalled ? this.manager.state() : "not installed";
  }

  /** Installs or updates it, and starts it afresh. Resolves to warnings. */
  async install(settings: Settings): Promise<Text[]> {
    const { file, content } = this.manager;
    if (!this.isInstalled && readText(file) !== undefined) throw new UserError(say.serviceOfOtherHome({ file }));
    const unshared = shellOnlyVariables(settings).map(
      (name) => `  ${this.command} config set ${savedAs(name)} "$${name}"`,
    );
    if (unshared.length > 0) throw new UserError(say.saveVariablesFirst({ commands: unshared.join("\n") }));
    writeWhole(file, content);
    const warnings = await this.manager.enable();
    await this.restart();
    return warnings;
  }

  async uninstall(): Promise<void> {
    this.requireInstalled();
    await this.manager.disable().finally(() => rmSync(this.manager.file));
  }

  /** Resolves once the gateway answers. */
  async start(): Promise<void> {
    this.requireInstalled();
    if ((await this.manager.state()) !== "running") {
      if (await this.answers()) throw new UserError(say.runningOutsideService({ command: this.command }));
      await this.manager.start();
    }
    const deadlineMs = Date.now() + START_WITHIN_MS;
    while (!(await this.answers())) {
      if (Date.now() > deadlineMs || ["failed", "stopped"].includes(await this.manager.state()))
        throw new UserError(say.serviceDidNotStart({ outputCommand: this.manager.outputCommand }));
      await sleep(200);
    }
  }

  async stop(): Promise<void> {
    this.requireInstalled();
    await this.manager.stop();
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  private async answers(): Promise<boolean> {
    return (await askGateway(this.home, "status")) !== undefined;
  }

  private requireInstalled(): void {
    if (!this.isInstalled) throw new UserError(say.noService({ command: this.command }));
  }
}

const savedAs = (name: string): string => (PROXY_VARIABLE.test(name) ? name.toUpperCase() : name);

/** Variables that the settings rely on, and that `.env` lacks. */
function shellOnlyVariables(settings: Settings): string[] {
  const { yaml, env } = readSources(settings.home);
  const stored = parseEnv(env);
  const written = yaml.replace(/(^|\s)#.*/g, "");
  const inUse = JSON.stringify([settings.config, mainEndpoint(settings).key]);
  const isOnlySource = (value: string): boolean => inUse.includes(`"${value}"`) && !(written + env).includes(value);
  const hasProxy = Boolean(proxiesOf(settings).plain ?? proxiesOf(settings).secure);
  const isRouting = (name: string): boolean =>
    PROXY_VARIABLE.test(name) && (/^no_/i.test(name) ? hasProxy : !settings.config.proxy);
  return Object.entries(process.env)
    .filter(
      ([name, value]) =>
        value && !stored[name] && !stored[savedAs(name)] && !/^(HOME|USER|PATH|LIMPET_HOME)$/.test(name),
    )
    .filter(
      ([name, value = ""]) =>
        written.includes(`\${${name}}`) || isRouting(name) || (looksSecret(name) && isOnlySource(value)),
    )
    .map(([name]) => name);
}
