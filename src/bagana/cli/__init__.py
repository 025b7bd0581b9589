"""Parses the command line, calls the api, prints."""
