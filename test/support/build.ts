import { execFileSync } from "node:child_process";

/** Tests start the built program, so it is built first. */
export default function setup() {
  execFileSync(process.execPath, ["scripts/build.mjs", "--if-needed"], { stdio: "inherit" });
}
