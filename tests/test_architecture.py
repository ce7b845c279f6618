import ast
from pathlib import Path

import whichone

LAYERS = [
    "cli", "web", "experiments", "training", "evaluation", "play", "players", "belief", "grounding",
    "models", "vision", "data", "language", "hardware", "allocator", "progress", "files", "game",
    "errors",
]  # fmt: skip


def test_imports_run_down_the_layers():
    root, upward = Path(whichone.__file__).parent, []
    for path in root.rglob("*.py"):
        layer = path.relative_to(root).parts[0].removesuffix(".py")
        if layer.startswith("__"):
            continue
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for package, target, *_ in (
                    f"{prefix}{name.name}.".split(".") for name in node.names
                ):
                    if package == "whichone" and LAYERS.index(target) < LAYERS.index(layer):
                        upward.append(f"{path.relative_to(root)} imports {target}")
    assert upward == []
