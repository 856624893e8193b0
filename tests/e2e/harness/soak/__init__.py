"""The parts of test_soak.py."""

import pytest

# A failure that took half an hour to reach should show its values.
pytest.register_assert_rewrite(*(f"{__name__}.{module}" for module in ("audit", "clients", "link_faults", "site")))
