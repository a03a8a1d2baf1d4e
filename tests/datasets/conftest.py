from tests.training.conftest import cache  # noqa: F401
