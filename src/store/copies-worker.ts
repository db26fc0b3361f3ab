import { toStored } from "../base/messages.ts";
import { keepCopy } from "./copies.ts";
import { failureText } from "./database.ts";

const [database = "", day = ""] = process.argv.slice(2);
try {
  keepCopy(database, "daily", day);
} catch (error) {
  process.stdout.write(toStored(failureText(error)));
  process.exitCode = 1;
}
