"""Times LAPACK and scikit-learn on the rows of `go test -run - -bench . ./solve`.

Usage: python solve.py [REGEXP]
"""
import re
import sys
import time

import numpy as np
from scipy.linalg import get_lapack_funcs
from sklearn.linear_model import Ridge

rng = np.random.default_rng(1)


def wanted(name):
    return re.search(sys.argv[1] if len(sys.argv) > 1 else "", name)


def report(name, run):
    """Prints the mean time over at least a second, as a Go benchmark does."""
    start, count = time.perf_counter(), 0
    while time.perf_counter() - start < 1:
        run()
        count += 1
    print(f"{name:48} {(time.perf_counter() - start) / count * 1e3:10.2f} ms", flush=True)


for dtype in "float32", "float64":
    for n in 1000, 4000:
        if wanted(name := f"Cholesky/{dtype}/{n}"):
            a = rng.standard_normal((n, n), dtype).T  # in LAPACK's own order
            np.fill_diagonal(a, n)
            potrf = get_lapack_funcs("potrf", [a])
            assert potrf(a, lower=True)[1] == 0
            report(name + "/new", lambda: potrf(a, lower=True, clean=False))
            work = a.copy("F")

            def reuse():
                np.copyto(work, a)
                potrf(work, lower=True, clean=False, overwrite_a=True)

            report(name + "/reused", reuse)
    for variant in "plain", "intercept":
        if wanted(name := f"Ridge/{dtype}/60000x2000/{variant}"):
            x, y = rng.standard_normal((60000, 2000), dtype), rng.standard_normal((60000, 10), dtype)
            report(name, lambda: Ridge(alpha=1, fit_intercept=variant == "intercept").fit(x, y))
