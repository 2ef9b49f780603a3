"""Times scikit-learn's OMP on the shapes of BenchmarkExact in package omp.

Usage: python omp.py
As there, the signals are Gaussian noise, and the Gram matrix is made beforehand.
scikit-learn codes one signal after another; only its BLAS calls use several cores.
"""
import time

import numpy as np
from sklearn.linear_model import orthogonal_mp_gram

rng = np.random.default_rng(1)
for length, n, k, count in (64, 256, 8, 2000), (256, 1024, 32, 200), (1000, 2000, 666, 4), (3000, 4000, 1333, 1):
    atoms = rng.standard_normal((n, length), dtype=np.float32)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    signals = rng.standard_normal((count, length), dtype=np.float32)
    gram = atoms @ atoms.T
    start = time.perf_counter()
    codes = orthogonal_mp_gram(gram, atoms @ signals.T, n_nonzero_coefs=k)
    ms = 1000 * (time.perf_counter() - start) / count
    print(f"{length}x{n}_K{k}\t{ms:.4g} ms/signal\t{np.count_nonzero(codes) / count:.0f} atoms/signal")
