"""Each feature, as it is asked for from Python, in a terminal and over HTTP."""

from benchmarks.features.catalog import characters, design, fights, files, play, reactions

SUBJECTS = {
    module.__name__.rpartition(".")[2]: module.ROWS
    for module in (characters, play, fights, reactions, files, design)
}
FEATURES = {feature.name: feature for rows in SUBJECTS.values() for feature in rows}
