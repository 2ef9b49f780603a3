"""Times SciPy's CSR product on the matrices of BenchmarkProduct in package sparse.

Usage: python sparse.py
SciPy's sparse products use one core.
"""
import timeit

import numpy as np
import scipy.sparse

rng = np.random.default_rng(1)
w = scipy.sparse.random_array((4000, 4000), density=0.04, format="csr", dtype=np.float32, rng=rng)
for n in 1, 500, 2000:
    x = rng.standard_normal((n, 4000), dtype=np.float32)
    columns = np.ascontiguousarray(x.T)
    for name, product in ("Project", lambda: x @ w.T), ("BackProject", lambda: x @ w), ("Mul", lambda: w @ columns):
        seconds = min(timeit.repeat(product, number=1, repeat=50 if n == 1 else 3))
        print(f"{name}/{n}\t{1000 * seconds:.3f} ms")
