id: "RUN-20261227-001"
created_at: "2026-12-27T13:52:29.695Z"
status: "running"
tasks:
  - task_id: "basket-2026-12-27T13-52-29-656"
  - task_id: "basket-2026-12-27T13-52-29-656-2"
  - task_id: "basket-2026-12-27T13-52-29-657"
  - task_id: "basket-2026-12-27T13-52-29-657-2"
