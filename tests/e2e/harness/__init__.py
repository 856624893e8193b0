"""What the end-to-end tests share: starting real programs, and talking to them."""
