import { Argument, type Command } from "commander";
import type { App, Cli } from "../../app/feature.ts";
import { defineMessages } from "../../base/messages.ts";
import { examples, print } from "../../console/output.ts";
import { signInHere } from "../../console/sign-in.ts";
import { loginTo, mainEndpoint, providerOf } from "../../models/endpoint.ts";
import { signOut } from "../../models/login/flows.ts";
import { providerNamed, SIGN_INS } from "../../models/providers.ts";
import { listModels } from "../../models/query.ts";
import { saveModel } from "../setup/save.ts";

const say = defineMessages("loginCommand", {
  usesModel: "Limpet uses {model}. `limpet setup` chooses another.",
  keepsModel: "The model is still {model}. To change it, run `limpet setup`.",
  notSignedIn: "Limpet was not signed in to {title}.",
  signedOut: "Signed out of {title}.",
  revokeByHand: "The sign-in is deleted here, but {title} may still honour it. Remove Limpet in its settings.",
});

export function register(program: Command, cli: Cli): void {
  const providerArgument = (): Argument => new Argument("<provider>").choices(SIGN_INS);
  program
    .command("login")
    .description("sign in to a model provider, in place of a key")
    .addArgument(providerArgument())
    .option("--another-account", "not the ChatGPT account or workspace of the last sign-in")
    .addHelpText("after", examples("login chatgpt", "login openrouter"))
    .action((provider: string, { anotherAccount }: { anotherAccount?: boolean }) =>
      cli.withApp(async (app) => {
        await signInHere(app.settings, provider, anotherAccount);
        await adoptUnlessChosen(app, provider);
        const isMain = providerOf(app.settings.config.model) === provider;
        print((isMain ? say.usesModel : say.keepsModel)({ model: app.models.nameOf({}) }));
      }),
    );

  program
    .command("logout")
    .description("sign out of a model provider")
    .addArgument(providerArgument())
    .addHelpText("after", examples("logout chatgpt"))
    .action(async (provider: string) => {
      const login = loginTo(cli.settings(), provider);
      const { title, url } = login;
      const isRevoked = await signOut(login);
      await cli.refreshGateway();
      print((!url ? say.notSignedIn : isRevoked ? say.signedOut : say.revokeByHand)({ title }));
    });
}

/** A home with no model takes the provider's usual one, or else the first that the account lists. */
async function adoptUnlessChosen({ settings }: App, provider: string): Promise<void> {
  if (providerOf(settings.config.model) && mainEndpoint(settings).id) return;
  const { signal } = new AbortController();
  const model = providerNamed(provider)?.defaultModel ?? (await listModels(settings, { provider }, signal))[0];
  if (model) saveModel(settings, { provider, model });
}
