id: "RUN-20261225-002"
created_at: "2026-12-25T20:32:05.889Z"
status: "error"
phase: "trial"
summary: "Grüße"
tasks:
  - task_id: "broken-2026-12-25T20-32-05-883"
