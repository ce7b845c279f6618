"""A request, such as "could you hand me that bolt, please", cut down to the thing that it names."""

import re

_COURTESY = r"please|thanks|thank you|hey|hi|hello|ok|okay|robot|now|just|go and|go"
_LEAD_IN = (
    r"(?:can|could|would|will|may) (?:you|i|we)|let me|"
    r"(?:i|we)(?:['\u2019]d| would)? (?:want|need|like|mean|meant)(?: you)?(?: to)?|"
    r"(?:i['\u2019]?m|i am) (?:looking for|thinking of)"
)
_VERB = (
    r"hand|pass|give|get|grab|bring|fetch|take|pick|find|show|point|look|lift|hold|move|put|throw|"
    r"toss|open|close|turn|switch|use|have|see|choose|select|touch|press|push|pull|remove|clean"
)
# Only before a determiner is such a word sure to be a verb: "open valve" and "hand drill" stay.
_COMMAND = (
    rf"(?:{_VERB})(?: (?:me|us|up|out|over|at|to|for|on|off|down))*"
    r"(?= (?:the|a|an|that|this|those|these|my|your|our|some|something|one)\b)"
)
_BEFORE = re.compile(rf"^(?:(?:{_COURTESY}|{_LEAD_IN}|{_COMMAND})[ ,!]+)+")
_AFTER = re.compile(r"(?:[ ,]+(?:please|thanks|thank you|for me|to me|over here|over there))+$")
_POINTING = re.compile(r"^(?:that|this|those|these|my|your|our) (?!is\b)")


def thing_asked_for(request: str) -> str:
    text = " ".join(request.lower().split()).rstrip(" .!?")
    return _POINTING.sub("the ", _AFTER.sub("", _BEFORE.sub("", text)))
