"""Times the paper's MNIST network, 784-4000-3000-10, in NumPy.

Usage: python network.py predict
       python network.py train [ROUNDS [SAMPLES]]

train runs every step of Algorithm 1 but the recovery, whose targets it takes from the forward pass.
Compare it with the phases of `cstp train -recipe paper -layers 4000,3000 -rounds ROUNDS`.
"""
import sys
import time

import numpy as np
import scipy.fft
import scipy.linalg

import mnist

WIDTHS = [784, 4000, 3000]
rng = np.random.default_rng(0)


def gaussian(m, n):
    return rng.standard_normal((m, n), np.float32) / np.float32(np.sqrt(m))


def keep(z, size, k):
    z *= size >= np.partition(size, -k, axis=1)[:, -k, None]
    return z


def threshold(z):
    np.maximum(z, 0, out=z)
    return keep(z, z, z.shape[1] // 2)


def softmax(z):
    e = np.exp(z - z.max(1, keepdims=True))
    return e / e.sum(1, keepdims=True)


def predict():
    layers = [(gaussian(m, n), gaussian(m, m)) for n, m in zip(WIDTHS, WIDTHS[1:])]
    classifier = gaussian(10, WIDTHS[-1])
    for samples, runs in ((1, 200), (10000, 2)):
        x, start = rng.standard_normal((samples, 784), np.float32), time.perf_counter()
        for _ in range(runs):
            h = (x - x[0] / 2) * x[-1]
            for w, d in layers:
                h = threshold(h @ w.T @ d.T)
            softmax(h @ classifier.T)
        print(f"Predict/{samples} {(time.perf_counter() - start) / runs * 1e3:.2f} ms")


def dictionary(x, rounds, layer):
    d = scipy.fft.dct(np.eye(x.shape[1], dtype=np.float32), axis=0, norm="ortho")
    for _ in range(rounds):
        start, cross = time.perf_counter(), np.zeros_like(d)
        for block in np.array_split(x, max(1, len(x) // 3000)):
            s = block @ d.T
            cross += keep(s, np.abs(s), len(d) // 3).T @ block
        p, _, q = scipy.linalg.svd(cross, check_finite=False)
        d = p @ q
        print(f"a round of dictionary {layer}: {time.perf_counter() - start:.1f} s", flush=True)
    return d


def descend(w, h, y):
    velocity = np.zeros_like(w)
    for epoch in range(30):
        for rows in np.array_split(rng.permutation(len(h)), -(-len(h) // 64)):
            batch = h[rows]
            r = softmax(batch @ w.T)
            r[np.arange(len(rows)), y[rows]] -= 1
            velocity = 0.9 * velocity + 5e-4 * w + r.T @ batch / len(rows)
            w -= 0.01 * 0.9 ** (epoch // 4) * velocity


def ridge(gram, cross):
    gram = gram.astype(np.float64)
    gram[np.diag_indices_from(gram)] += 1e-4 * gram.trace() / len(gram)
    return scipy.linalg.cho_solve(scipy.linalg.cho_factor(gram), cross).T.astype(np.float32)


def train(rounds=20, samples=60000):
    start = time.perf_counter()
    x, y, test_x, _ = mnist.scaled()
    x, y = x[:samples], y[:samples]
    h, dictionaries, targets = x, [], []
    for layer, (n, m) in enumerate(zip(WIDTHS, WIDTHS[1:]), 1):
        h = h @ gaussian(m, n).T
        dictionaries.append(dictionary(h, rounds, layer))
        h = threshold(h @ dictionaries[-1].T)
        targets.append(h)
    classifier = gaussian(10, WIDTHS[-1])
    descend(classifier, h, y)
    h += 0.2 * (np.eye(10, dtype=np.float32)[y] - softmax(h @ classifier.T)) @ classifier
    h @ dictionaries[-1]  # eq. 5, the input of the recovery
    h = x
    for d, target in zip(dictionaries, targets):
        gram, cross = h.T @ h, h.T @ target
        w = ridge(gram, cross @ d)
        both = ridge(w @ gram @ w.T, w @ cross) @ w
        h, test_x = threshold(h @ both.T), threshold(test_x @ both.T)
    descend(classifier, h, y)
    print(f"all but the recovery, with {rounds} rounds: {time.perf_counter() - start:.1f} s")


{"predict": predict, "train": train}[sys.argv[1]](*map(int, sys.argv[2:]))
