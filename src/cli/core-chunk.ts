// The build has each module that is loaded later import this, so that what a gateway always loads is one file and not 140.
import "./commands/gateway.ts";
import "./program.ts";
