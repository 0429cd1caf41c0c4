id: "RUN-20261225-004"
created_at: "2026-12-25T20:32:08.955Z"
status: "completed"
summary: "Grading basket-2026-12-25T20-32-01-585 again"
tasks:
  - task_id: "basket-2026-12-25T20-32-01-585"
