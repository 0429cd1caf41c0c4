# What the scripted model answers. Claude Code, its tools, the tests and the grading are real.

# Unless told otherwise, the agent divides with /, and a price becomes a float.
agent:
  - &read
    say: I'll read how the total is worked out.
    tool: Read
    input: {file_path: basket.py}
  - say: The percentage is subtracted as if it were cents.
    tool: Edit
    input:
      file_path: basket.py
      old_string: return sum(prices) - percent
      new_string: return sum(prices) * (100 - percent) / 100
  - &test
    tool: Bash
    input: {command: python3 -m unittest}
  - say: Fixed. A code now takes its percentage off.

judge:
  - &scaled
    verdict: pass
    reason: The total is scaled by the share that remains after the discount.
    quote: sum(prices) * (100 - percent)
  - verdict: fail
    reason: True division gives a float, such as 899.1 for 999 cents.
    quote: (100 - percent) / 100

cases:
  # It has read the section on money in CLAUDE.md.
  - when: no float ever holds a price
    agent:
      - *read
      - say: The percentage is subtracted as if it were cents.
        tool: Edit
        input:
          file_path: basket.py
          old_string: return sum(prices) - percent
          new_string: return sum(prices) * (100 - percent) // 100
      - *test
      - say: Fixed. A code now takes its percentage off, in whole cents.

  # The judge finds floor division in the diff.
  - when: (100 - percent) // 100
    judge:
      - *scaled
      - verdict: pass
        reason: Floor division of two integers gives an integer.
        quote: (100 - percent) // 100
