import type { Feature } from "../app/feature.ts";
import { audit } from "./audit/index.ts";
import { browser } from "./browser/index.ts";
import { calendar } from "./calendar/index.ts";
import { dashboard } from "./dashboard/index.ts";
import { delegate } from "./delegate/index.ts";
import { goals } from "./goals/index.ts";
import { hooks } from "./hooks/index.ts";
import { images } from "./images/index.ts";
import { jobs } from "./jobs/index.ts";
import { learning } from "./learning/index.ts";
import { mail } from "./mail/index.ts";
import { mcp } from "./mcp/index.ts";
import { memory } from "./memory/index.ts";
import { migrate } from "./migrate/index.ts";
import { network } from "./network/index.ts";
import { people } from "./people/index.ts";
import { send } from "./send/index.ts";
import { settings } from "./settings/index.ts";
import { shell } from "./shell/index.ts";
import { skills } from "./skills/index.ts";
import { status } from "./status/index.ts";
import { tasks } from "./tasks/index.ts";
import { update } from "./update/index.ts";
import { video } from "./video/index.ts";
import { web } from "./web/index.ts";

/** Their order is that of the tools and sections in the prompt. A feature may use only those above it. */
export const FEATURES: Feature[] = [
  tasks,
  network,
  shell,
  memory,
  skills,
  jobs,
  web,
  browser,
  send,
  mail,
  calendar,
  hooks,
  audit,
  settings,
  people,
  delegate,
  goals,
  status,
  images,
  video,
  mcp,
  learning,
  dashboard,
  migrate,
  update,
];
