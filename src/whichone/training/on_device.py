"""A store's features kept on the GPU, so that only the first epoch waits for them."""

import torch
from torch import Tensor

from whichone.data.regions import RegionStore
from whichone.game import Id, Scene, View

_SHARE_OF_FREE_MEMORY = 0.5  # The rest is for the model and its batches.


def fits_on_device(store: RegionStore, device: torch.device) -> bool:
    if device.type != "cuda" or not store.feature_size:
        return False
    free, _ = torch.cuda.mem_get_info(device)
    return 4 * store.region_count * store.feature_size <= _SHARE_OF_FREE_MEMORY * free


class OnDevice:
    """A viewer like `Stored`, whose features are tensors on the device."""

    def __init__(self, store: RegionStore, device: torch.device) -> None:
        self._store, self._device = store, device
        self._features: dict[Id, Tensor] = {}

    def __call__(self, scene: Scene) -> View:
        view = self._store.view(scene.id)
        if scene.id not in self._features:
            self._features[scene.id] = torch.tensor(view.features, device=self._device)
        return View(view.scene, self._features[scene.id])
