# What the scripted model answers. Claude Code, its tools, the tests and the grading are real.
agent:
  - say: I'll read how the total is worked out.
    tool: Read
    input: {file_path: basket.py}
    delay: 0.3
  - say: The percentage is subtracted as if it were cents.
    tool: Edit
    input:
      file_path: basket.py
      old_string: return sum(prices) - percent
      new_string: return sum(prices) * (100 - percent) // 100
    delay: 0.3
  - tool: Bash
    input: {command: python3 -m unittest}
    delay: 0.3
  - say: Fixed. A code now takes its percentage off, in whole cents.
    delay: 0.3

judge:
  - verdict: pass
    reason: The total is scaled by the share that remains after the discount.
    quote: sum(prices) * (100 - percent)
  - verdict: pass
    reason: Floor division of two integers gives an integer.
    quote: (100 - percent) // 100
