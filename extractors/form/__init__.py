"""What a formatter may change, by each language's own rules. In doubt, a mark has a meaning.

It works on tokens, since a parser needs whole files and takes many times as long as the rest of the pass.
"""
