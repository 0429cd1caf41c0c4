id: "RUN-20261225-003"
created_at: "2026-12-25T20:32:07.592Z"
status: "completed"
tasks:
  - task_id: "basket-2026-12-25T20-32-07-587"
