"""Compares the classic actor's two kinds of word vector: python -m tests.benchmarks.classic_vectors CORPUS

For each held-out triplet, actor A retrieves the replies to its five nearest contexts. The true reply and 99
others are ranked by TF-IDF cosine to those replies, so the measure uses neither kind of word vector.
"""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import rankdata, sem
from sklearn.feature_extraction.text import TfidfVectorizer

from engine.corpus.load import load_corpus
from engine.corpus.split import split_corpus
from engine.scenes.classic.actor import NEIGHBOUR_COUNT
from engine.scenes.classic.model import ClassicActorModel
from engine.scenes.classic.training import extract_triplets, train_classic
from evaluation.reply_selection import BLOCK_SIZE


def rank_true_replies(model, triplets):
    """Return the true reply's rank in its block, for each of `triplets`. Ties get their mean rank."""
    replies = [text for text, _ in model.replies]
    vectorizer = TfidfVectorizer(token_pattern=r"\w+|\?", sublinear_tf=True).fit(replies)
    ranks = []
    for start in range(0, len(triplets) - BLOCK_SIZE + 1, BLOCK_SIZE):
        block = triplets[start : start + BLOCK_SIZE]
        contexts = np.stack([model.embeddings.encode_context(row.previous, row.latest) for row in block])
        nearest = np.argsort(model.index.compute_distances(contexts), axis=1)[:, :NEIGHBOUR_COUNT]
        retrieved = vectorizer.transform(" ".join(replies[row] for row in rows) for rows in nearest)
        scores = (retrieved @ vectorizer.transform(row.reply for row in block).T).toarray()
        ranks.extend(rankdata(-scores, axis=1).diagonal())
    return np.array(ranks)


def main(corpus):
    ranks = {}
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        split = split_corpus(load_corpus(corpus, directory))
        triplets = list(extract_triplets(split.held_out["classic"]))
        random.Random(0).shuffle(triplets)
        for name in ("MiniLM", "word2vec"):
            train_classic(split.halves["A"], directory / name, train_word_vectors=name == "word2vec")
            ranks[name] = rank_true_replies(ClassicActorModel.load(directory / name), triplets)
    print(f"{len(ranks['MiniLM']):,} triplets. Chance is a mean rank of 50.5, and 10% in the top 10.")
    for name, values in ranks.items():
        print(f"{name}: mean rank {values.mean():.1f}, top 10 {np.mean(values <= 10):.1%}")
    differences = ranks["MiniLM"] - ranks["word2vec"]
    print(f"MiniLM minus word2vec: {differences.mean():+.1f} ± {1.96 * sem(differences):.1f} ranks")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a name or path, as for `yesand train`")
    main(parser.parse_args().corpus)
