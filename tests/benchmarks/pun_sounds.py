"""Compares the fitted edit costs with Levenshtein distance at retrieving the targets of real puns.

python -m tests.benchmarks.pun_sounds PAIRS.jsonl
"""

import sys
from pathlib import Path

import numpy as np

from engine.puns.search.phonetics import load_edit_costs
from evaluation.fitting.edit_costs import RetrievalTask, build_levenshtein_costs


def main(task):
    print(f"{len(task.pairs)} pairs, {len(task.targets)} possible targets; homophones are excluded")
    reciprocal_ranks = {}
    for name, costs in (("uniform", build_levenshtein_costs()), ("fitted", load_edit_costs())):
        # Each metric is averaged over all the ranks that tie with the target.
        ranks = [
            np.arange((distances < distances[target]).sum(), (distances <= distances[target]).sum()) + 1
            for _, target, distances in task.compute_distances(costs)
        ]
        reciprocal_ranks[name] = np.array([(1 / tied).mean() for tied in ranks])
        first, top_ten = (np.mean([(tied <= limit).mean() for tied in ranks]) for limit in (1, 10))
        print(
            f"{name:7} n={len(ranks)} first {first:.1%}  top ten {top_ten:.1%}  "
            f"mean reciprocal rank {reciprocal_ranks[name].mean():.3f}"
        )
    gain = reciprocal_ranks["fitted"] - reciprocal_ranks["uniform"]
    print(f"gain {gain.mean():.3f} ± {1.96 * gain.std(ddof=1) / len(gain) ** 0.5:.3f} (95%)")


if __name__ == "__main__":
    main(RetrievalTask(Path(sys.argv[1])))
