"""The steps that mser-elm and surf-svm share, one module a step.

Each method proposes `regions` in its own way. By default both then go through `characters`,
`links`, `lines` and `words`, which `cascade` strings together.
"""
