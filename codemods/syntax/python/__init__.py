"""Python syntax: the lexer, the parser, scopes, and code embedded in other text."""
