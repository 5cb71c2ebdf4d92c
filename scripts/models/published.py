"""The published models that are checked, and inputs for them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from litert import End, Values

Limits = tuple[float, float] | None
UNIT, SIGNED, BYTES = (0.0, 1.0), (-1.0, 1.0), (0.0, 255.0)

# The range of each model's inputs. An 8-bit input states its own.
MODELS: dict[str, Limits] = {
    "ad01_fp32": (-60.0, 10.0),
    "deeplabv3_257_f32": SIGNED,
    "deeplabv3_dm05_513_u8": None,
    "dtln_1": UNIT,
    "face_detection_full_range_sparse": SIGNED,
    "face_detection_short_range": SIGNED,
    "face_landmark": UNIT,
    "hand_landmark_full": UNIT,
    "hand_landmark_lite": UNIT,
    "hand_recrop": UNIT,
    "iris_landmark": UNIT,
    "kws_ref_model": None,
    "micro_speech_i8": None,
    "mnist_lstm_f32": UNIT,
    "mobilenet_v1_025_128_u8": None,
    "mobilenet_v1_025_224_f32": SIGNED,
    "mobilenet_v2_224_u8": None,
    "mobilenet_v2_pytorch_i8": None,
    "movenet_lightning_i8": None,
    "nmp": SIGNED,
    "okay_nabu": None,
    "palm_detection_full": UNIT,
    "palm_detection_lite": UNIT,
    "pose_detection": SIGNED,
    "pose_landmark_full": UNIT,
    "pretrainedResnet": BYTES,
    "selfie_segmentation": UNIT,
    "selfie_segmentation_landscape": UNIT,
    "ssd_mobilenet_v1_u8": None,
    "ultraface_slim_320": SIGNED,
    "vww_96_float": UNIT,
    "vww_96_int8": None,
    "yamnet": SIGNED,
}


def span(end: End, limits: Limits) -> tuple[float, float]:
    if limits:
        return limits
    codes, step = np.iinfo(end.dtype), end.step or 1
    return step * (codes.min - end.zero_point), step * (codes.max - end.zero_point)


def patches(end: End, limits: Limits, count: int) -> list[Values]:
    """Seeded patches of several sizes and contrasts, from noise to broad areas."""
    low, high = span(end, limits)
    # Where zero lies well inside the range, real data gathers around it.
    centre = 0.0 if low < -high / 4 < 0 and high > -low / 4 else (low + high) / 2
    random = np.random.default_rng(1)
    inputs = []
    for index in range(count):
        patch, contrast = (1, 3, 8, 20)[index % 4], (1.0, 0.4, 0.1)[index % 3]
        cells = [np.arange(side) // (patch if axis < 3 else 1) for axis, side in enumerate(end.shape)]
        coarse = random.uniform(low, high, [cell[-1] + 1 for cell in cells])[np.ix_(*cells)]
        mixed = 0.9 * coarse + 0.1 * random.uniform(low, high, end.shape)
        inputs.append(centre + contrast * (mixed - centre))
    return inputs


def photos(end: End, limits: Limits, paths: list[Path]) -> list[Values]:
    """Empty unless the input is an RGB image."""
    if len(end.shape) != 4 or 3 not in (end.shape[1], end.shape[3]):
        return []
    (low, high), is_planar = span(end, limits), end.shape[3] != 3
    size = (end.shape[3], end.shape[2]) if is_planar else (end.shape[2], end.shape[1])
    pixels = [np.asarray(Image.open(path).convert("RGB").resize(size), np.float64) for path in paths]
    return [low + (high - low) / 255 * (np.moveaxis(each, 2, 0) if is_planar else each) for each in pixels]


def inputs_for(end: End, limits: Limits, count: int, paths: list[Path]) -> Values:
    """Rounded as the model holds them, so that no tie sets two runs apart."""
    return np.stack([end.real(end.stored(each)) for each in photos(end, limits, paths) or patches(end, limits, count)])


def distance_of_boxes(found: list[Values], expected: list[Values]) -> float:
    """How far the box and score of a confident detection lie from the nearest that was found with its class.

    Detections of nearly equal scores change places, so they cannot be compared in order.
    """
    worst = 0.0
    for run in range(len(expected[0])):
        ours, theirs = (np.column_stack([each[run, 0] for each in outputs[:3]]) for outputs in (found, expected))
        for detection in theirs[theirs[:, -1] > CONFIDENT]:
            worst = max(worst, np.abs(ours - detection).max(axis=1).min())
    return worst


CONFIDENT = 0.5
# For models whose outputs are not compared one by one.
DISTANCES: dict[str, Callable[[list[Values], list[Values]], float]] = {"ssd_mobilenet_v1_u8": distance_of_boxes}
