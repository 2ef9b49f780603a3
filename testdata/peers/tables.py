"""Compares cstp's defaults with StandardScaler plus MLPClassifier, on sets that the defaults were not tuned to.

Usage: python tables.py PATH_TO_CSTP [NAME...]
Both get the same stratified 70/30 splits. Small sets are averaged over several.
"""
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings

import numpy as np
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mnist

warnings.simplefilter("ignore")
rng = np.random.default_rng(2027)


def synthetic(rows, features, informative, **options):
    x, y = datasets.make_classification(rows, features, n_informative=informative, random_state=2027, **options)
    x *= 10.0 ** rng.uniform(-6, 6, features)  # wildly different scales
    return np.c_[x, np.full(rows, 5.0)], y  # and a constant column


def small_digits():
    x, y = mnist.load("train")
    return x[:3000].reshape(-1, 14, 2, 14, 2).mean((2, 4)).reshape(-1, 196), y[:3000]


SETS = {
    "wine": (10, lambda: datasets.load_wine(return_X_y=True)),
    "breast-cancer": (10, lambda: datasets.load_breast_cancer(return_X_y=True)),
    "150x4": (10, lambda: synthetic(150, 4, 3, n_redundant=0, n_classes=3)),
    "shells": (2, lambda: datasets.make_gaussian_quantiles(n_samples=3000, n_features=6, n_classes=4, random_state=2027)),
    "digits-14x14": (2, small_digits),
    "rare-classes": (1, lambda: synthetic(10000, 30, 12, n_classes=4, weights=[0.9, 0.08, 0.015])),
    "100-classes": (1, lambda: synthetic(15000, 50, 25, n_classes=100, n_clusters_per_class=1, class_sep=1.5)),
    "10000-features": (1, lambda: synthetic(1000, 10000, 20, n_redundant=500)),
    "million-rows": (1, lambda: synthetic(1000000, 12, 8, n_clusters_per_class=8)),
}

print(f"{'set':16}{'cstp':>16}{'scikit-learn':>18}")
for name in sys.argv[2:] or SETS:
    splits, make = SETS[name]
    x, y = make()
    results = []
    for seed in range(splits):
        a, b, ya, yb = train_test_split(x.astype(np.float32), y, test_size=0.3, stratify=y, random_state=seed)
        order = np.argsort(ya, kind="stable")  # rows sorted by class
        a, ya = a[order], ya[order]
        with tempfile.TemporaryDirectory() as folder:
            np.savez(path := os.path.join(folder, "set.npz"), x_train=a, y_train=ya, x_test=b, y_test=yb)
            ours = json.loads(subprocess.check_output([sys.argv[1], "train", path, "-json", "-o", os.devnull], stderr=subprocess.DEVNULL))
        start = time.perf_counter()
        score = make_pipeline(StandardScaler(), MLPClassifier(random_state=seed)).fit(a, ya).score(b, yb)
        results.append((ours["test_error"], ours["seconds"], 100 * (1 - score), time.perf_counter() - start))
    print("{:16}{:8.2f}%{:6.1f} s{:9.2f}%{:6.1f} s".format(name, *np.mean(results, 0)), flush=True)
