# The scripted model's answers for docs/tutorial.md. docs/guides/scripted-model.md has the format.
agent:
  - &read {tool: Read, input: {file_path: shop/basket.py}}
  - &fix
    tool: Edit
    input:
      file_path: shop/basket.py
      old_string: sum(prices) - percent
      new_string: sum(prices) * (100 - percent) // 100
  - &done {say: A code now takes its percentage off.}

judge:
  - verdict: pass
    reason: The total is scaled by the share that remains after the discount.
    quote: sum(prices) * (100 - percent) // 100
  - verdict: pass
    reason: Only the line that works out the total changed.
    quote: sum(prices) * (100 - percent) // 100

cases:
  # While CLAUDE.md names the old path, the agent looks there first and then has to search.
  - when: shop/cart.py
    agent:
      - {tool: Read, input: {file_path: shop/cart.py}, delay: 3}
      - {tool: Bash, input: {command: ls -R}, delay: 3}
      - {tool: Bash, input: {command: grep -rn DISCOUNTS shop}, delay: 3}
      - *read
      - *fix
      - *done
