import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("shell", {
  exhausted: [
    "No process can be started: this machine, or Limpet's share of it, has run out of processes, memory or open files ({cause}).",
    "End what is running, or raise the limit.",
  ],
  sandboxEnded: "The sandbox has ended.",
  stopping: "Limpet is stopping.",
  timedOut: "No result within {duration}.",
  notInstalled: "{program} is not installed",
  endedAtOnce: "{program} ended with status {status}",
  backendFailed: "The {backend} back end failed: {cause}",
  skillNotCopied: "A skill could not be copied. The machine needs tar and gzip.",
  noSandbox: "No sandbox can be made: {cause}",
  seeDocs: "See docs/commands.md.",
  notSet: "{name} is not set.",
  notStarted: "The command did not start: {cause}",
  daytonaRefused: "Daytona answered {status}: {detail}",
  daytonaBroken: "The Daytona sandbox {name} is broken: {cause}",
  daytonaLost: "Daytona lost the command: {cause}",
  noMount: "terminal.mounts names {path}, which does not exist",
  fixMount: "Make the folder, or correct the setting.",
  remoteMounts: "terminal.mounts has no effect on a remote back end",
  fixRemoteMounts: "Remove the setting, or choose a back end on this machine.",
  noVariable: "{key} names {name}, which is not set",
  fixVariable: "Set it in .env.",
  shortSecret: "{key} names {name}, which is too short to be masked, so commands do not get it",
  fixShortSecret: "Use a secret of {least} or more characters.",

  askToRunHere:
    "I would like to run a command directly on this computer. I am asking because it could read or change any of your files there.",
  askToRunThere:
    "I would like to run a command directly on your other computer, over SSH. I am asking because it could read or change any of your files there.",
  askToRunUnprotected:
    "I would like to run a command directly on this computer. I am asking because the sandbox that keeps commands away from your files does not work here.",
  askToRun:
    "I would like to run a command. I am asking because you have set me to ask every time (`terminal.approval`).",

  runsIn: "Commands run in the {backend} back end",
  runsOnHost: "Commands run unsandboxed on the host",
  runsOnSshHost: "Commands run unsandboxed on the SSH host",
  noSandboxSoAsks: "No sandbox can be made ({cause}), so each command needs your yes and runs unsandboxed on the host",
  noSandboxSoFails: "No sandbox can be made ({cause}), so commands will fail",
  cannotStart: "The {backend} back end cannot start ({cause}), so commands will fail",
  cannotFilter:
    "The {backend} back end cannot filter the network here, so commands have none. To give them all of it, set terminal.network to true.",
  credentialsNeedDoor:
    "terminal.credentials work only in bubblewrap, with terminal.network set to ask or filtered. Here commands get a placeholder that works nowhere.",
  fixBubblewrap:
    'Install bubblewrap and Bash (apt install bubblewrap). If they are installed, see "No sandbox" in docs/commands.md.',
  fixSeatbelt: "Start Limpet outside any other sandbox, or set terminal.backend to docker.",
  fixLocal: "Check that /bin/sh exists and that workspace/files can be entered.",
  fixDocker:
    "Check that the engine runs and has terminal.docker.image. For Podman, set terminal.docker.program to podman.",
  fixSingularity: "Check terminal.singularity.program and terminal.singularity.image.",
  fixSsh: "Check the settings under terminal.ssh. The login must work without a password.",
  fixDaytona: "Check DAYTONA_API_KEY in .env and the settings under terminal.daytona.",
  fixModal: "Check MODAL_TOKEN_ID and MODAL_TOKEN_SECRET in .env and the settings under terminal.modal.",

  // Refusals that also reach people: by a job's script, an attachment or the dashboard's files.
  holdsMask: "Not run: {mask} stands where a secret was. Use its variable instead.",
  longCommand: "A command may have {most} bytes. Write a longer script to a file.",
  holdsNul: "A command cannot hold a NUL character.",
  destructive: "Refused: this command {damage}. No setting or approval allows it.",
  wrecks: "wrecks the system or a whole home folder",
  erasesDisk: "erases a disk",
  killsAll: "kills every process",
  forkBomb: "is a fork bomb",
  badPath: "A path must have 1 to 4096 characters, and no NUL.",
  outside:
    "{path} is outside the working folder. The owner can add folders in terminal.mounts, and for an untrusted group in shares.",
  readOnly:
    '{path} is read-only. Write in the working folder, or the owner can add ":rw" to a folder in terminal.mounts.',
  noFile: "{path} does not exist.",
  isFolder: "{path} is a folder. List it with ls.",
  notRegular: "{path} is not a regular file.",
  tooLarge: "{path} is larger than {megabytes} MB.",

  // Hints after a command's output: for the model, and for people in a script job's report.
  hintBackground:
    "Warning: an unquoted & put part of this command in the background. Its output is included, but its exit status is not. If the & belongs to a URL, the URL was cut short: quote it and run again. For work that should go on, use the process tool.",
  hintUntrusted:
    "Hint: this chat is not trusted, and has a working folder of its own. A command gets a variable of terminal.env or a folder of terminal.mounts only if the owner lists it in shares, or if it names it in full and the owner agrees.",
  hintCredential:
    "Hint: commands get {names} only if the owner lists it in terminal.env, or better in terminal.credentials, whose keys work in authentication headers at their own hosts.",
  hintSecret:
    "Hint: commands get {names} only if the owner lists it in terminal.env. terminal.credentials do not work with this back end and terminal.network.",
  aSecret: "a secret",
  hintNetworkOff: "Hint: commands have no network, since terminal.network is false.",
  hintProxy:
    "Hint: the only way out is the proxy in $https_proxy: there is no DNS, ping or direct connection. localhost is the sandbox itself, unless the owner lists it in web.trusted_hosts.",
  hintUnfiltered:
    "Hint: this back end cannot filter the network, so commands have none until the owner sets terminal.network to true.",
  hintMounts:
    'Hint: commands see only the working folder (which is also ~), a /tmp of their own, and what the owner lists in terminal.mounts, read-only without ":rw" (now: {mounts}).',
  noMounts: "nothing",
  hintNetwork: "Network: {problem}",
  notReached: "{host} was not reached. {problem}",
  endedUnanswered: "The command ended before the owner answered whether it may reach {host}.",
  networkOff: "Commands have no network, since terminal.network is false.",
  hostUnnamed: "The owner has not named this host, nor listed it in web.trusted_hosts. {answer}",
  nobodyToAsk: "Nobody can be asked here.",
  hostDenied: "Denied: the owner did not approve this.",

  // What is wrong with a value. Each follows its key's name.
  mustBeVariable: "must be a variable's name, such as GH_TOKEN, with its value in .env",
  mustBeFolder: "must be a folder, such as ~/notes, or ~/notes:rw to allow writing",
  mustBeName: 'must be up to 48 letters, digits, "-" and "_"',
  mustBeSize: "must be a size with its unit, such as 512m or 2g",
  mustBeNetwork: "must be ask, filtered, true or false",
});
