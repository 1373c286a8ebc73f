"""The network as its authors wrote it, in torch: for a GPU, and to hold `winograd` to."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import conv2d, max_pool2d

from linernotes.features.audio.msd_vgg.weights import Weights
from linernotes.runtime.hardware import has_bfloat16, pick_device


class DirectNetwork:
    def __init__(self, weights: Weights, device: str = "cpu", bfloat16: bool = False) -> None:
        self._weights, self._device, self._bfloat16 = weights, device, bfloat16

    @torch.inference_mode()
    def __call__(self, patches: np.ndarray) -> np.ndarray:
        """Embeds (patches, 187, 96) as (patches, 256)."""
        device, weights = pick_device(self._device), self._weights
        # TF32, which is cuDNN's default, would make other vectors than a CPU does.
        torch.backends.cudnn.allow_tf32 = False
        images = torch.from_numpy(patches * weights.scale + weights.shift).to(device)[:, None]
        return self._run(images).cpu().numpy()

    def _run(self, images: Tensor) -> Tensor:
        for number, block in enumerate(self._weights.blocks):
            kernel, bias, scale, shift = (
                torch.tensor(part, device=images.device)
                for part in (block.kernel, block.bias, block.scale, block.shift)
            )
            kernel = kernel.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)
            if number:
                images, stride = self._convolve(images, kernel), block.pool
            else:  # it is cheap, and its pool skips every other band
                images, stride = conv2d(images, kernel, stride=(1, 2), padding=1), (2, 1)
            activated = (images + bias[:, None, None]).relu_() * scale[:, None, None] + shift[:, None, None]
            images = max_pool2d(activated, block.pool, stride)
        return images.permute(0, 2, 3, 1).flatten(1)

    def _convolve(self, images: Tensor, kernel: Tensor) -> Tensor:
        if not self._bfloat16:
            return conv2d(images, kernel, padding=1)
        images, kernel = images.bfloat16(), kernel.bfloat16()
        if not has_bfloat16(images.device):  # it rounds alike, since a version stands for one arithmetic
            images, kernel = images.float(), kernel.float()
        return conv2d(images, kernel, padding=1).bfloat16().float()
