"""The routes of the JSON API. Each docstring is its description in the OpenAPI document."""

from fastapi import APIRouter

from whichone.web.api import classroom, matches, photos, riddles, status
from whichone.web.schemas import Problem

_PROBLEM = {"model": Problem, "description": "Refused. `detail` says why."}
router = APIRouter(prefix="/api", responses={"4XX": _PROBLEM, 503: _PROBLEM})
for part in (status, photos, matches, riddles, classroom):
    router.include_router(part.router)
