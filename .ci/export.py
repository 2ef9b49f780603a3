"""Checks exported models with ONNX's checker and runtime, and opens model files with safetensors.

Usage: python export.py PATH_TO_CSTP SCRATCH_FOLDER
"""
import json
import pathlib
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import safetensors

sys.path.append(str(pathlib.Path(__file__).parent.parent / "testdata" / "peers"))
import mnist

folder = pathlib.Path(sys.argv[2])
pixels, labels = mnist.load("t10k")
grey = pixels[:1500].reshape(-1, 28, 28)
colour = np.stack([grey, grey[:, ::-1], grey // 2], axis=3)[:, 2:26, 4:24]  # not square, and no two channels alike


def cstp(*args):
    return subprocess.run([sys.argv[1], *map(str, args)], check=True, capture_output=True, text=True).stdout


def tied(model, x):
    """Tells, for each sample, whether some threshold falls between two nearly equal entries."""
    probe, keeps = onnx.ModelProto(), {}
    probe.CopyFrom(model)
    constants = {t.name: onnx.numpy_helper.to_array(t) for t in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type == "TopK":
            keeps[node.input[0]] = int(constants[node.input[1]][0])
            probe.graph.output.append(onnx.ValueInfoProto(name=node.input[0]))
    ties = np.zeros(len(x), bool)
    if keeps:
        for z, k in zip(onnxruntime.InferenceSession(probe.SerializeToString()).run(list(keeps), {"features": x}), keeps.values()):
            z = -np.sort(-z, axis=1)
            ties |= (z[:, k - 1] > 0) & (z[:, k - 1] - z[:, k] < 1e-5 * z[:, 0])
    return ties


for images, flags in [
    (grey, "-layers 96,48 -k 20"),
    (grey, "-layers 96,48 -recipe paper -rounds 2"),
    (grey, "-layers 96,48 -density 0.1 -dictionary dct"),
    (grey, "-patches 16"),
    (colour, "-patches 16 -flips -layers 32"),
]:
    train, new, saved, exported = (folder / name for name in ("train.npz", "new.npy", "export.safetensors", "export.onnx"))
    np.savez(train, x_train=images[:1000], y_train=labels[:1000])
    np.save(new, images[1000:])
    cstp("train", train, "-o", saved, *flags.split())
    cstp("export", saved, "-o", exported)
    ours = np.loadtxt(cstp("predict", saved, new).splitlines(), delimiter=",", skiprows=1)

    model = onnx.load(exported)
    onnx.checker.check_model(model, full_check=True)
    assert model.ir_version <= 8
    x = images[1000:].reshape(500, -1).astype(np.float32)
    probabilities, best = onnxruntime.InferenceSession(exported).run(None, {"features": x})
    classes = np.array(json.loads({p.key: p.value for p in model.metadata_props}["classes"]), float)
    clear = ~tied(model, x)
    gap = np.abs(probabilities - ours[:, 1:])[clear].max()
    print(f"{flags}: {clear.sum()} of 500 samples without a tie, probabilities within {gap:.1e}")
    assert clear.mean() > 0.95 and gap <= 1e-4 and (classes[best] == ours[:, 0])[clear].all()

    with safetensors.safe_open(saved, "numpy") as file:
        assert file.metadata()["format_version"] == "1" and file.get_tensor("classifier.w").shape[0] == 10
        assert all(np.isfinite(file.get_tensor(name)).all() for name in file.keys())
