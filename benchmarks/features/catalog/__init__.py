"""Each feature, as it is asked for from Python, in a terminal and over HTTP."""

from benchmarks.features.catalog import characters, design, fights, files, play

FEATURES = {
    feature.name: feature
    for subject in (characters, play, fights, files, design)
    for feature in subject.ROWS
}
