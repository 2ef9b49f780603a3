"""Times NumPy on the rows of `go test -bench . ./mat`: the best run of each.

Usage: python mat.py [REGEXP]
"""
import re
import sys
import time

import numpy as np

PRODUCTS = """500x500x500NN 1000x1000x1000NN 2000x2000x2000NN 4000x4000x4000NN 1001x1003x997NN 2048x2048x2048NN
2000x2000x2000NT 2000x2000x2000TN 2000x2000x2000TT 501x503x499TT
60000x784x500NN 64x3000x10NN 4000x4000x1NN 1x4000x4000NN 2000x4000x2000TS""".split()
wanted = re.compile(sys.argv[1] if len(sys.argv) > 1 else "").search
rng = np.random.default_rng(1)


def best(work):
    times = []
    while len(times) < 2 or sum(times) < 0.5:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def factor(rows, cols, form, dtype):
    if form == "T":
        return rng.standard_normal((cols, rows), dtype).T
    return rng.standard_normal((rows, cols), dtype)


for dtype in ("float32", "float64"):
    for row in PRODUCTS:
        if wanted(f"Mul/{dtype}/{row}"):
            m, k, n = map(int, row[:-2].split("x"))
            a, c = factor(m, k, row[-2], dtype), np.empty((m, n), dtype)
            b = a.T if row[-1] == "S" else factor(k, n, row[-1], dtype)
            flops = m * k * n * (1 if row[-1] == "S" else 2)
            print(f"Mul/{dtype}/{row} {flops / best(lambda: np.matmul(a, b, out=c)) / 1e9:.1f} GFLOP/s")


def top_k(x, k):
    size = np.abs(x)
    return x * (size >= np.partition(size, -k, axis=1)[:, -k, None])


if wanted("TopK"):
    x = rng.standard_normal((2000, 4000), "float32")
    print(f"TopK {best(lambda: top_k(x, 1333)) / 2000 * 1e6:.2f} µs/row")
