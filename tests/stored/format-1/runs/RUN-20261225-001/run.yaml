id: "RUN-20261225-001"
created_at: "2026-12-25T20:32:01.595Z"
status: "completed"
tasks:
  - task_id: "basket-2026-12-25T20-32-01-585"
  - task_id: "basket-2026-12-25T20-32-01-589"
