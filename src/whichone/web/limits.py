"""What the server will take, and the error with which it refuses the rest."""

PHOTO_BYTES = 40_000_000
JSON_BYTES = 1_000_000
QUESTION_CHARACTERS = 200
LABEL_CHARACTERS = 60
ATTRIBUTES = 10
"""Of one object. Also of its relations, and of its other names."""
KINDS = 20
EVENTS = 200
"""In one match."""

WAITING_PHOTOS = 40
"""A class may all send a photo at once."""
UPLOAD_SECONDS = 120
KEPT_PHOTOS = 200
LIVE_GAMES = 500
"""Of matches, and of riddles."""
STORE_BYTES = 400_000_000
"""The memory for photos, for matches and for riddles, each."""
PROTECTED_SECONDS = 300
"""How long after its last request a game in play is safe from newer ones."""
IDLE_SECONDS = 3600

CLASS_BYTES_IN_MEMORY = 400_000_000
CLASS_BYTES_ON_DISK = 4_000_000_000


class Refusal(Exception):
    """A request that will not be met. The message goes to the caller."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
