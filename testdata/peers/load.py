"""Times pandas and Pillow on the files that package data's benchmarks read.

    python testdata/peers/load.py make DIR     # writes the files
    python testdata/peers/load.py csv DIR
    python testdata/peers/load.py png DIR
    CSTP_LOAD_DIR=DIR go test ./data -run - -bench Files
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import mnist


def make(folder):
    pixels, labels = mnist.load("train")
    images = pixels.reshape(-1, 28, 28)
    for digit in range(10):
        (folder / "png" / str(digit)).mkdir(parents=True, exist_ok=True)
    for i, (image, label) in enumerate(zip(images, labels)):
        Image.fromarray(image).save(folder / "png" / str(label) / f"{i:05}.png")

    def table(name, x, y, number):
        header = ",".join(["label"] + [f"x{j}" for j in range(x.shape[1])])
        np.savetxt(folder / name, np.c_[y, x], ["%d"] + [number] * x.shape[1], ",", header=header, comments="")

    rng = np.random.default_rng(1)
    table("pixels.csv", images.reshape(-1, 784), labels, "%d")
    table("short.csv", rng.normal(size=(210_000, 50)), rng.integers(10, size=210_000), "%.6f")
    table("long.csv", rng.normal(size=(100_000, 50)), rng.integers(10, size=100_000), "%.17g")


def best(name, load, runs):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        load()
        times.append(time.perf_counter() - start)
    print(f"{name}: {min(times):.3f} s")


def csv(folder):
    for path in sorted(folder.glob("*.csv")):
        best(f"{path.name}, {path.stat().st_size / 1e6:.0f} MB", lambda: pd.read_csv(path), 2)


def png(folder):
    best("png", lambda: np.stack([np.asarray(Image.open(p)) for p in sorted(folder.glob("png/*/*.png"))]), 2)


if __name__ == "__main__":
    {"make": make, "csv": csv, "png": png}[sys.argv[1]](Path(sys.argv[2]))
