"""The peers of our learners. `learner_peers.py TABLE NAME THREADS` prints the wall and CPU seconds of one."""

import pickle
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import pandas
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.tree import DecisionTreeClassifier


def peers(threads: int) -> dict[str, Any]:
    network = MLPClassifier(hidden_layer_sizes=(256, 256, 128), activation="tanh", max_iter=20)
    return {
        "tree": DecisionTreeClassifier(max_depth=8),
        "forest": RandomForestClassifier(n_jobs=threads),
        "boosted-tree": AdaBoostClassifier(DecisionTreeClassifier(max_depth=8), n_estimators=30),
        "boosted-forest": AdaBoostClassifier(RandomForestClassifier(20, max_depth=10), n_estimators=5),
        "mlp": make_pipeline(MinMaxScaler(), network),
        "boosting": LGBMClassifier(n_jobs=threads, verbose=-1),
        "boosting regression": LGBMRegressor(n_jobs=threads, verbose=-1),
    }


def levels(coverage: Any) -> Any:
    return sum(coverage > bound for bound in (0.2, 0.4, 0.6, 0.8))


def main(path: Path, peer: Any) -> None:
    start, cpu_start = time.perf_counter(), time.process_time()
    table = pandas.read_csv(path)
    coverage = table.branch_coverage
    peer.fit(table.iloc[:, 3:], coverage if isinstance(peer, LGBMRegressor) else levels(coverage))
    path.with_name("peer.pickle").write_bytes(pickle.dumps(peer))
    print(time.perf_counter() - start, time.process_time() - cpu_start)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]), peers(int(sys.argv[3]))[sys.argv[2]])
