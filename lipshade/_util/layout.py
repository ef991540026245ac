"""Moving a picture's channels between its first axis and its last. OpenCV does so several times faster than NumPy."""

import cv2

from .arrays import Array


def channels_last(planes: Array) -> Array:
    """Contiguous H x W x C, from C x H x W."""
    return cv2.transpose(planes.reshape(len(planes), -1)).reshape(*planes.shape[1:], len(planes))


def channels_first(picture: Array) -> Array:
    """Contiguous C x H x W, from H x W x C."""
    return cv2.transpose(picture.reshape(-1, picture.shape[2])).reshape(-1, *picture.shape[:2])
