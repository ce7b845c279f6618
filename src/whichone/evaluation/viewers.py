from whichone.play.viewers import *  # noqa: F403
