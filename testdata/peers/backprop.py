"""Times a tuned PyTorch run on MNIST: 784-512-256-10, AdamW, a one-cycle rate, four epochs.

Usage: python backprop.py [SEED]
The time runs from reading the files to the test error, as that of `cstp train` does. It leaves out the imports.
"""
import sys
import time

import torch
from torch import nn

import mnist

torch.manual_seed(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
torch.optim.AdamW([torch.zeros(1)])  # finishes PyTorch's lazy imports
start = time.perf_counter()
x, y, test_x, test_y = map(torch.from_numpy, mnist.scaled())
loaded = time.perf_counter()
epochs, batch = 4, 256
model = nn.Sequential(nn.Linear(784, 512), nn.ReLU(), nn.Linear(512, 256), nn.ReLU(), nn.Linear(256, 10))
optimiser = torch.optim.AdamW(model.parameters(), fused=True)
schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, epochs=epochs, steps_per_epoch=-(-len(x) // batch))
for _ in range(epochs):
    for rows in torch.randperm(len(x)).split(batch):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(x[rows]), y[rows], label_smoothing=0.1).backward()
        optimiser.step()
        schedule.step()
with torch.no_grad():
    error = 100 * (model(test_x).argmax(1) != test_y).float().mean()
print(f"test error {error:.2f}% in {time.perf_counter() - start:.1f} s, of which loading {loaded - start:.1f} s")
