"""Writes this folder's fixtures with NumPy and Pillow: python make.py"""

import io
import zipfile

import numpy as np
from PIL import Image, ImageOps

# Every array holds 0…23 (booleans: whether odd), as two images of 2×2×3.
x = np.arange(24).reshape(2, 2, 2, 3)
with zipfile.ZipFile("types.zip", "w", zipfile.ZIP_DEFLATED) as out:
    for n, kind in enumerate("b1 u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8".split()):
        for end in "<>":
            for order in "CF":
                values = x % 2 if kind == "b1" else -x if kind[0] in "if" else x
                with out.open(f"{kind}-{'little' if end == '<' else 'big'}-{order}.npy", "w") as f:
                    np.lib.format.write_array(f, values.astype(end + kind, order=order), version=(n % 3 + 1, 0))

np.savez_compressed(
    "keras.npz",
    x_train=np.arange(60, dtype="u1").reshape(2, 3, 2, 5),  # channels first
    y_train=np.array([["żaba"], ["cat"]]),
    x_test=np.zeros((1, 3, 2, 5), "u1"),
    y_test=np.array(["żaba"]),
)
np.savez("one-hot.npz", np.array([[0.5], [1.5]]), np.eye(3)[[2, 0]])
np.savez("pickled.npz", x=np.array([[1, "a"]], object), y=np.array([1]))

# Each image beside the raw 4×3 RGB pixels that Pillow shows for it on white.
rng = np.random.default_rng(1)
rgba = Image.fromarray(rng.integers(256, size=(3, 4, 4), dtype="u1"))
with zipfile.ZipFile("images.zip", "w", zipfile.ZIP_DEFLATED) as out:

    def add(name, image, shown=None, **options):
        b = io.BytesIO()
        image.save(b, Image.registered_extensions()[name[-4:]], **options)
        shown = (shown or ImageOps.exif_transpose(Image.open(b))).convert("RGBA")
        shown = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown).convert("RGB")
        out.writestr(name, b.getvalue())
        out.writestr(name + ".rgb", shown.resize((4, 3), Image.BILINEAR).tobytes())

    for mode in "RGBA", "RGB", "LA", "L", "1":
        add(mode + ".png", rgba.convert(mode))
    add("palette.png", rgba.convert("RGB").quantize(5), transparency=0)
    add("palette.gif", rgba.convert("RGB").quantize(5), transparency=0)
    add("16-bit.png", Image.fromarray(np.asarray(rgba.convert("L")).astype("u2") * 257), rgba.convert("L"))
    add("large.png", Image.fromarray(rng.integers(256, size=(7, 13, 3), dtype="u1")))
    add("small.png", rgba.convert("RGB").crop((0, 0, 2, 2)))
    for turn in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = turn
        add(f"turn-{turn}.jpg", rgba.convert("L"), exif=exif, quality=100)
