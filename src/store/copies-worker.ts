import { keepCopy } from "./copies.ts";
import { explainFailure } from "./database.ts";

const [database = "", day = ""] = process.argv.slice(2);
try {
  keepCopy(database, "daily", day);
} catch (error) {
  console.error(explainFailure(error));
  process.exitCode = 1;
}
