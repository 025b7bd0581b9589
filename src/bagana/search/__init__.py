"""Variable neighbourhood search, random search and sampling."""
