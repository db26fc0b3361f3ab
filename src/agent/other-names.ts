/** What other agents call Limpet's tools. Imported skills and prompts use these names, and so do models trained there. */
const OTHER_NAMES: Record<string, string[]> = {
  terminal: ["exec", "bash", "shell", "runcommand", "executecode", "searchfiles", "grep", "glob", "ls"],
  read_file: ["read", "pdf"],
  write_file: ["write"],
  edit_file: ["edit", "patch", "applypatch", "strreplace"],
  web_extract: ["webfetch", "fetch", "fetchurl"],
  browser: ["browsernavigate", "browsersnapshot", "browserclick", "browsertype"],
  send_message: ["message", "tts", "texttospeech"],
  cronjob: ["cron"],
  delegate_task: ["sessionsspawn", "subagents", "spawn", "task"],
  session_search: ["memorysearch", "memoryget", "sessionshistory", "sessionslist"],
  skill_view: ["skill", "skillslist"],
  status: ["sessionstatus"],
  vision: ["image", "visionanalyze"],
};

const bare = (name: string): string => name.toLowerCase().replace(/[_-]/g, "");

/** Whether a model that calls `called` means Limpet's `tool`. */
export const meansTool = (called: string, tool: string): boolean =>
  [bare(tool), ...(OTHER_NAMES[tool] ?? [])].includes(bare(called));
