import numpy as np
import pytest

from config.errors import YesandError
from engine.word_vectors import load_word_vectors

gensim = pytest.importorskip("gensim")


@pytest.fixture
def vectors():
    keyed = gensim.models.KeyedVectors(3)
    keyed.add_vectors(["cat", "dog"], np.array([[1, -2.5, 0.001], [4, 5, 6]], np.float32))
    return keyed


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("w.txt", {}),
        ("w.bin", {"binary": True}),
        ("w.bin.gz", {"binary": True}),
        ("glove.txt", {"write_header": False}),
    ],
)
def test_each_format_is_recognised(tmp_path, vectors, name, options):
    vectors.save_word2vec_format(str(tmp_path / name), **options)
    loaded = load_word_vectors(tmp_path / name)
    assert loaded.index_to_key == ["cat", "dog"]
    assert np.allclose(loaded.vectors, vectors.vectors)


def test_pickled_cut_and_missing_files_are_refused(tmp_path, vectors):
    vectors.save(str(tmp_path / "pickled.kv"))
    (tmp_path / "cut.txt").write_text("3 2\ncat 1 2\n")
    for name, cause in [
        ("pickled.kv", "not a whole"),
        ("cut.txt", "not a whole"),
        ("absent", "No such file"),
    ]:
        with pytest.raises(YesandError, match=cause):
            load_word_vectors(tmp_path / name)
