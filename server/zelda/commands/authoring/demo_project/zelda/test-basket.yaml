prompt: |
  The discount code TEN takes ten cents off the basket, not ten percent. Fix it.

acceptanceCriteria:
  - A code takes its percentage off the total
  - The total stays a whole number of cents

testCommand: python3 -m unittest
