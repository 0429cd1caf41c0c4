"""Where the agent and the checks execute."""
