import pytest

from config.settings import Settings
from engine.scenes.factory import load_scene_factory


@pytest.fixture(scope="session")
def factory(trained_home):
    return load_scene_factory(Settings(home=trained_home), "improv")
