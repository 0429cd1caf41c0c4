"""Answer Zelda's own commands and requests. `routes.py` lists them all."""
