"""Watching a forager decide.

sources -> recording -> clock -> views -> scene, which page.py and drawing.py only display.
"""

from foragesim.playback.playback import Playback
from foragesim.playback.playing import play
from foragesim.playback.serving import live

__all__ = ["Playback", "live", "play"]
