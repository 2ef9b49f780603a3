"""Times LAPACK on the rows of `go test -run - -bench . ./svd`.

Usage: python svd.py jacobi [TYPE]  time gejsv, and gesdd for reference
       python svd.py matrices DIR   write Procrustes problems from dictionary learning on MNIST
       python svd.py polar DIR      time gesdd and the product on them
"""
import sys
import time
from pathlib import Path

import numpy as np
import scipy.linalg

import mnist

rng = np.random.default_rng(1)


def report(name, run):
    start = time.perf_counter()
    result = run()
    print(f"{name:48} {(time.perf_counter() - start) * 1e3:10.2f} ms", flush=True)
    return result


def svd(a):
    return scipy.linalg.svd(a, full_matrices=False, check_finite=False)


def polar(a):
    u, _, vt = svd(a)
    return u @ vt


def jacobi(*dtypes):
    for dtype in dtypes or ("float32", "float64"):
        for m, n in (1000, 1000), (4000, 784):
            a = rng.standard_normal((n, m), dtype).T
            gejsv = scipy.linalg.get_lapack_funcs("gejsv", [a])
            assert report(f"Jacobi/{dtype}/{m}x{n} gejsv", lambda: gejsv(a))[-1] == 0
            report(f"Jacobi/{dtype}/{m}x{n} gesdd", lambda: svd(a))


def keep(values, key, k):
    """Zeroes all but the k entries of each row with the largest key."""
    return values * (key >= np.partition(key, -k, axis=1)[:, [-k]])


def matrices(folder):
    """Writes XᵀS and the previous Dᵀ at Algorithm 2's second round, for 784-4000-3000."""
    h = mnist.load("train")[0][:12000].astype("float32")
    h -= h.mean(0)
    h /= h.std()
    for m, n in (4000, 784), (3000, 4000):
        x = h @ rng.standard_normal((n, m), "float32") / np.float32(n**0.5)
        if m > n:  # a widening layer: X has rank n, so take its coordinates in n dimensions
            x = x @ svd(x[: 2 * n])[2][:n].T
        d = np.linalg.qr(rng.standard_normal((m, x.shape[1]), "float32"))[0]
        for last in False, True:
            z = x @ d.T
            a = keep(z, abs(z), m // 3).T @ x
            if not last:
                d = polar(a)
        np.stack([a, d]).astype("<f4").tofile(Path(folder, "%dx%d.f32" % a.shape))
        h = keep(z, z, m // 2)


def polars(folder):
    for m, n in (3000, 3000), (4000, 784):
        a = np.fromfile(Path(folder, f"{m}x{n}.f32"), "<f4").reshape(2, m, n)[0]
        q = report(f"Polar/float32/{m}x{n} gesdd", lambda: polar(a))
        h = q.T @ a.astype(float)
        print(f"  {np.linalg.norm(h - h.T) / np.linalg.norm(h) * 1e6:.3g} ppm-asymmetry",
              f"  {np.linalg.norm(q.T @ q - np.eye(n)) * 1e6:.3g} ppm-|QᵀQ−I|")


{"jacobi": jacobi, "matrices": matrices, "polar": polars}[sys.argv[1]](*sys.argv[2:])
