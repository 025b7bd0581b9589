"""The release, which every piece records."""

VERSION = "0.2.0"
