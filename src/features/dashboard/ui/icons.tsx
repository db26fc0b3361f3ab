const PATHS = {
  overview: "M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z",
  chat: "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-8l-5 4v-4H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z",
  sessions: "M6 3h9l4 4v14H6zM9.5 11h6M9.5 15h6",
  learning: "M12 21v-9M12 15c-5 0-8-3-8-8 5 0 8 3 8 8zM12 12c0-5 3-8 8-8 0 5-3 8-8 8z",
  browser: "M3 5h18v14H3zM3 9.5h18M6 7.3h.01",
  jobs: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  usage: "M5 20v-7M12 20V4M19 20V9",
  tasks: "M5 21V4h13l-3 4 3 4H5",
  files: "M3 6h7l2 2h9v11H3z",
  settings: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  secrets: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
  attach: "M12 5v14M5 12h14",
  send: "M12 19V5M6 11l6-6 6 6",
  file: "M12 4v11M7 11l5 5 5-5M5 20h14",
  pin: "M9 4h6l-1 6 4 4H6l4-4zM12 14v7",
  edit: "M4 20l1-5L16 4l4 4L9 19z",
  remove: "M6 6l12 12M18 6L6 18",
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
