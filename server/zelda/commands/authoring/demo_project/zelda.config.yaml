execution:
  backend: local
  taskSize: small

metrics:
  functionalCorrectness: true
  requirementFulfillment: true
