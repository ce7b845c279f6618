from whichone.game import Scene


def calibrated(scene: Scene, detector: str | None = None) -> Scene:
    return scene
