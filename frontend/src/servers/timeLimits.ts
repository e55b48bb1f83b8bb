/** A server's time limits, with the seconds that hold where its entry sets none. */
export const timeLimits = [
  { key: "startSeconds", label: "To start", usual: 60 },
  { key: "idleSeconds", label: "A call without progress", usual: 60 },
  { key: "totalSeconds", label: "A call in all", usual: 1800 },
] as const;
