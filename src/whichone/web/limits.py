"""What the server will take, and the error with which it refuses the rest."""

PHOTO_BYTES = 40_000_000
JSON_BYTES = 1_000_000
QUESTION_CHARACTERS = 200
LABEL_CHARACTERS = 60
ATTRIBUTES = 10
RIDDLE_QUESTIONS = 100

WAITING_PHOTOS = 40
"""A class may all send a photo at once."""
UPLOAD_SECONDS = 120
KEPT_PHOTOS = 200
LIVE_GAMES = 500
"""Of matches, and of riddles."""
PROTECTED_SECONDS = 300
"""How long after its last request a game in play is safe from newer ones."""
IDLE_SECONDS = 3600


class Refusal(Exception):
    """A request that will not be met. The message goes to the caller."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
