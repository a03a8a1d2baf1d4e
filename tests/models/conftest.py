from tests.analysis.conftest import plain  # noqa: F401
