"""Reads the shipped MNIST for the other scripts."""
import gzip
import pathlib

import numpy as np

FOLDER = pathlib.Path(__file__).parent.parent / "mnist"


def load(part):
    """Returns the pixels and labels of "train" or "t10k"."""
    def read(name, header):
        return np.frombuffer(gzip.decompress((FOLDER / f"{part}-{name}-ubyte.gz").read_bytes()), np.uint8, offset=header)
    return read("images-idx3", 16).reshape(-1, 784), read("labels-idx1", 8).astype(np.int64)


def scaled():
    """Returns both parts, centred per pixel and divided by one deviation."""
    (x, y), (test_x, test_y) = load("train"), load("t10k")
    x, test_x = x.astype(np.float32), test_x.astype(np.float32)
    mean = x.mean(0)
    x -= mean
    scale = np.float32(1 / np.sqrt(np.mean(x * x)))
    return x * scale, y, (test_x - mean) * scale, test_y
