"""English as people type it: from text to terms, to descriptions, to a chance for each object.

`nouns`, `traits` and `grammar` are word lists. They follow what people asked in GuessWhat?!
(de Vries et al. 2017).
"""
