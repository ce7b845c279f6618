"""The figures that the papers print, on the official data. None of them is measured here."""

from whichone.experiments.tables import ResultTable


def _rows(text: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]


SUCCESS = ResultTable(
    "published",
    "Published success on the official data (not measured here)",
    "From VDST's Tables 1 to 3 and OCVD's Tables 1 to 3. OCVD's paper plays only the games that "
    "people won, and VDST's plays all. The baseline's New Game rows are as VDST's paper gives "
    "them, because OCVD's Table 2 misquotes them. Published too: Oracle 78.9, Guesser 64.2, and "
    "VDST with GST 75.2 at 5 questions and 81.6 at 8.",
    [
        "Model", "Questions", "New Object sampling", "greedy", "beam",
        "New Game sampling", "greedy", "beam", "Repeated",
    ],
    _rows("""
        baseline SL | 5 | 41.6  | 43.5  | 47.1  | 39.2  | 40.8  | 44.6  |
        baseline SL | 8 |       | 44.6  |       |       | 40.7  |       | 93.50
        baseline RL | 5 |       | 60.3  | 60.2  | 56.5  | 58.4  | 58.4  |
        baseline RL | 8 |       | 58.2  | 53.9  | 60.8  | 56.3  | 52.0  | 96.47
        vdst SL     | 5 | 45.02 | 49.49 |       | 42.92 | 45.94 |       |
        vdst SL     | 8 | 46.70 | 48.01 |       | 44.24 | 45.03 |       | 40.05
        vdst RL     | 5 | 66.22 | 67.07 | 67.81 | 63.85 | 64.36 | 64.44 |
        vdst RL     | 8 |       | 70.55 | 71.03 | 66.76 | 67.73 | 67.52 | 21.9
        ocvd SL     | 5 |       | 55.3  | 53.7  |       | 52.6  | 50.1  |
        ocvd SL     | 8 |       | 55.9  | 54.8  |       | 53.3  | 51.5  | 31.85
        ocvd RL     | 5 |       | 69.3  | 68.9  |       | 66.4  | 65.9  |
        ocvd RL     | 8 |       | 71.8  | 72.1  |       | 67.9  | 66.7  | 18.73
    """),
)  # fmt: skip

ABLATIONS = ResultTable(
    "published-ablations",
    "Published ablations on the official data (not measured here)",
    "After RL, 5 questions. From VDST's Table 3 and OCVD's Table 4.",
    ["Model", "New Object sampling", "greedy", "New Game sampling", "greedy"],
    _rows("""
        vdst                 | 66.22 | 67.07 | 63.85 | 64.36
        vdst-no-state        | 62.73 | 64.30 | 60.07 | 60.93
        vdst-no-osda         | 64.06 | 65.21 | 60.89 | 61.71
        ocvd                 |       |       |       | 66.4
        ocvd-no-similarity   |       |       |       | 66.0
        ocvd-random-category |       |       |       | 64.9
        ocvd-no-category     |       |       |       | 64.36
    """),
)

DIALOGUES = ResultTable(
    "published-dialogues",
    "Published dialogues on the official data (not measured here)",
    "From VDST's Table 2, at 8 questions, and its text. Its strategy figures come from another "
    "classifier of questions than ours.",
    ["Model", "Repeated", "Lexical diversity", "Strategy"],
    _rows("""
        baseline SL | 93.50 | 0.030 |
        baseline RL | 96.47 | 0.073 |
        vdst RL     | 21.9  | 0.150 | 67.88
        human       |       | 0.731 | 22.38
    """),
)
