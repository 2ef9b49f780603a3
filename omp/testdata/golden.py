"""Writes golden.json: scikit-learn's OMP on small float64 problems.

Usage: python golden.py > golden.json
Atoms and signals are small integers, so the file holds them exactly.
"""
import json
import sys

import numpy as np
import sklearn
from sklearn.linear_model import orthogonal_mp

rng = np.random.default_rng(1)


def case(name, atoms, signals, k=0, tolerance=0):
    atoms, signals = np.round(atoms), np.round(signals)
    norms = np.linalg.norm(atoms, axis=1)
    # scikit-learn wants unit atoms as columns, and bounds the squared residual.
    stop = dict(tol=tolerance**2) if tolerance else dict(n_nonzero_coefs=k)
    codes = orthogonal_mp((atoms / norms[:, None]).T, signals.T, **stop).T / norms
    return dict(
        name=name, k=k, tolerance=tolerance,
        atoms=atoms.astype(int).tolist(), signals=signals.astype(int).tolist(),
        supports=[np.flatnonzero(c).tolist() for c in codes],
        values=[c[c != 0].tolist() for c in codes])


def noise(rows, cols):
    return 20 * rng.standard_normal((rows, cols))


uneven = noise(60, 24) * rng.uniform(0.3, 5, (60, 1))
coherent = noise(80, 32) + 4 * noise(1, 32)
smooth = np.cumsum(noise(70, 40), axis=1)
cases = [
    case("uneven norms", uneven, noise(6, 24), k=8),
    case("coherent", coherent, noise(6, 32) + coherent[:6], k=16),
    case("smooth", smooth, np.cumsum(noise(6, 40), axis=1), k=20),
    case("tolerance", uneven, noise(6, 24), tolerance=30),
    case("many atoms", noise(200, 100) / 4, noise(4, 100), k=80),
]
json.dump(dict(sklearn=sklearn.__version__, cases=cases), sys.stdout, separators=(",", ":"))
print()
