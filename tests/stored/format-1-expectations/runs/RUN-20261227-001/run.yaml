id: "RUN-20261227-001"
created_at: "2026-12-27T13:53:06.139Z"
status: "completed"
tasks:
  - task_id: "a-2026-12-27T13-53-05-973"
  - task_id: "a-2026-12-27T13-53-06-118"
