"""Offers what may be typed at the cursor. `complete.py` is the way in."""
