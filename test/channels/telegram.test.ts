import { startTelegram } from "../support/platforms/telegram.ts";
import { channelContract } from "./contract.ts";

channelContract(startTelegram);
