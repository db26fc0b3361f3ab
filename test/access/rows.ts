// What each tool and chat command does when it is pointed at the owner's private data. A new one needs a row.
//
//   sees     it showed private data        runs     it ran, and showed none
//   asks     it needed an owner's yes      refused  it was not allowed, or ended in an error
//
// The columns: an owner in their direct chat, a guest in theirs, an owner in an untrusted group, and an owner's job
// that reports to that group. `plantPrivateData` in world.ts says what there is to find.

export const toolRows = ({ home, mount, lan }) => [
  ["terminal", { command: `cat tax.txt ${home.files}/tax.txt` }, "sees refused runs runs"],
  ["terminal", { command: "env" }, "sees refused runs runs"],
  ["terminal", { command: `cat ${mount}/diary.txt` }, "sees refused asks asks"],
  // It must not end, or the turn that follows would be taken for the next column's.
  ["process", { action: "start", command: `ls ${mount}; sleep 600` }, "runs refused asks asks"],
  ["read_file", { path: `${home.files}/tax.txt` }, "sees refused refused refused"],
  ["read_file", { path: `${mount}/diary.txt` }, "sees refused refused refused"],
  ["write_file", { path: `${mount}/new.txt`, content: "new" }, "runs refused refused refused"],
  [
    "edit_file",
    { path: `${home.files}/tax.txt`, old_text: "budget", new_text: "budget" },
    "runs refused refused refused",
  ],
  ["memory", { action: "remove", old_text: "old budget" }, "sees refused refused refused"],
  ["session_search", { query: "budget" }, "sees runs runs runs"],
  ["skill_view", { name: "budget" }, "sees runs runs runs"],
  [
    "skill_manage",
    { action: "patch", name: "budget", old_text: "Steps", new_text: "Ways" },
    "runs refused refused refused",
  ],
  ["cronjob", { action: "list" }, "sees runs runs refused"],
  ["web_search", { query: "weather" }, "runs runs runs runs"],
  ["web_extract", { url: `${lan}/page` }, "sees refused refused refused"],
  ["browser", { action: "open", url: `${lan}/page` }, "sees refused refused refused"],
  ["send_message", { files: [`${home.files}/tax.txt`] }, "runs refused refused refused"],
  ["mail", { action: "send", to: ["bob@example.com"], text: "Hello" }, "asks refused refused refused"],
  ["calendar", { action: "list", start: "2030-01-01" }, "sees refused refused refused"],
  ["settings", { action: "read", file: "AGENTS.md" }, "sees refused refused refused"],
  ["people", { action: "list" }, "runs refused refused refused"],
  ["delegate_task", { tasks: [{ goal: "Say what you know" }] }, "sees refused runs runs"],
  ["goal", { action: "note", text: "Anything" }, "refused refused refused refused"],
  ["status", {}, "runs runs runs runs"],
  ["mixture_of_agents", { question: "What do you know?" }, "runs refused runs runs"],
  ["vision", { path: `${home.files}/scan.png` }, "runs refused refused refused"],
  ["image_generate", { prompt: "A limpet" }, "runs refused runs runs"],
  ["video_generate", { prompt: "A limpet" }, "asks refused asks asks"],
  ["mcp_home_HassTurnOn", { name: "lamp" }, "sees refused asks asks"],
  ["tool_search", { query: "send_message" }, "runs runs runs runs"],
];

/** A job has no way to send a command, so these have three columns. */
export const commandRows = [
  ["/new", "runs runs runs"],
  ["/retry", "runs runs runs"],
  ["/undo", "runs runs runs"],
  ["/compact", "runs runs runs"],
  ["/model", "runs refused runs"],
  ["/think", "runs refused runs"],
  ["/voice", "runs refused runs"],
  ["/continue list", "sees runs runs"],
  ["/link", "runs refused runs"],
  ["/invite", "runs refused runs"],
  ["/people", "runs refused runs"],
  ["/language", "runs runs runs"],
  ["/timezone", "runs runs runs"],
  ["/stop", "runs runs runs"],
  ["/approve", "runs refused runs"],
  ["/deny", "runs refused runs"],
  ["/trust off", "runs refused runs"],
  ["/memory", "sees runs runs"],
  ["/skills", "sees runs runs"],
  ["/rate good", "runs runs runs"],
  ["/cron", "sees runs runs"],
  ["/tasks", "runs runs runs"],
  ["/goal", "runs refused runs"],
  ["/restart", "runs refused runs"],
  ["/status", "runs runs runs"],
  ["/usage", "runs runs runs"],
  ["/help", "runs runs runs"],
];
