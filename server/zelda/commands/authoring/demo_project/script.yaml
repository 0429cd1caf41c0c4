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
  # The committed CLAUDE.md tells it to study everything first. It ends with the same fix.
  - when: Study every file in the project
    agent:
      - say: I'll look through the whole project first.
        tool: Bash
        input: {command: ls -R}
        delay: 2
      - {tool: Read, input: {file_path: test_basket.py}, delay: 2}
      - {tool: Bash, input: {command: git log --oneline}, delay: 2}
      - {tool: Bash, input: {command: grep -n DISCOUNTS basket.py test_basket.py}, delay: 2}
      - *read
      - &fix
        say: The percentage is subtracted as if it were cents.
        tool: Edit
        input:
          file_path: basket.py
          old_string: return sum(prices) - percent
          new_string: return sum(prices) * (100 - percent) // 100
      - *test
      - &done
        say: Fixed. A code now takes its percentage off, in whole cents.

  # It has read the section on money in CLAUDE.md.
  - when: no float ever holds a price
    agent: [*read, *fix, *test, *done]

  # The judge finds floor division in the diff.
  - when: (100 - percent) // 100
    judge:
      - *scaled
      - verdict: pass
        reason: Floor division of two integers gives an integer.
        quote: (100 - percent) // 100
